import { Checker } from '../../monitor/checker';
import { SEVERITIES } from '../../monitor/rule';
import { RULES } from '../../monitor/rules';
import type { Subject } from '../../monitor/subject';
import type { Warning } from '../../monitor/warning';
import { cellsOf } from '../../summary/content';
import { MuseError } from '../../trace/errors';
import type { Edit, Repair, Revised } from '../../trace/steering';
import type { Bench } from '../../verify/bench';
import { sourceHash } from '../../workspace/notebook';
import { withEdits } from '../dependents';
import type { Repairer } from '../repairer';
import { whatIf } from '../what-if';
import { crossValidate } from './cross-validate';
import { dropColumn } from './drop-column';
import { fitOnTraining } from './fit-on-training';
import { narrowDropna } from './narrow-dropna';
import { newFile } from './new-file';
import { patched, refuse, type Rewrite, Unsafe } from './patch';

const MOST_REPAIRS = 3;

async function rewriteOf(bench: Bench, subject: Subject, warning: Warning): Promise<Rewrite> {
  const { fault } = warning;
  switch (fault?.kind) {
    case 'leaking-columns':
      return dropColumn({ subject, warning, fault });
    case 'removed-rows':
      return narrowDropna({ subject, warning, fault });
    case 'early-fit':
      return fitOnTraining({ subject, warning, fault });
    case 'single-split':
      return crossValidate({ subject, warning, fault });
    case 'overwritten-input':
      return newFile({ subject, warning, fault }, bench);
    default:
      return refuse();
  }
}

/** Refuses edits that are not valid Python, or after which the code still shows the fault. */
function editsOf({ parser }: Bench, subject: Subject, warning: Warning, rewrite: Rewrite): Edit[] {
  const edits = [...patched(rewrite.patches)].map(([cell, source]): Edit => {
    if (cell.module.hasError || parser.parse(source).hasError) refuse();
    return { cellId: cell.id, hash: sourceHash(cell), source };
  });
  const rules = RULES.filter(({ id }) => id === warning.rule);
  const countIn = (cells: Subject['cells']): number =>
    new Checker(parser, rules)
      .check({ cells, runs: subject.runs })
      .warnings.filter(({ fault }) => isAlike(fault, warning.fault)).length;
  const left = countIn(withEdits(subject.cells, edits));
  return left > 0 && left >= countIn(subject.cells) ? refuse() : edits;
}

/** Leaks differ by their columns. Other faults move with every edit, and can only be counted. */
function isAlike(a: Warning['fault'], b: Warning['fault']): boolean {
  if (a?.kind !== 'leaking-columns' || b?.kind !== 'leaking-columns') return a?.kind === b?.kind;
  return a.columns.some(column => b.columns.includes(column));
}

function warningsOn(bench: Bench, revised: Revised): Warning[] {
  const warnings = bench.warnings();
  if (revised.type === 'warning') return warnings.filter(({ key }) => key === revised.key);
  const card = bench.cards().find(({ id }) => id === revised.cardId);
  const ids = card ? cellsOf(card, bench.notebook.cells()).map(({ id }) => id) : [];
  return warnings
    .filter(({ cellId, dismissed }) => ids.includes(cellId) && dismissed === undefined)
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

/** Repairs of the common faults, as small edits of anybody's code. */
export const CODE_REPAIRER: Repairer = {
  async repairs(bench, revised) {
    const subject = bench.subject();
    const repairs: Repair[] = [];
    for (const warning of warningsOn(bench, revised)) {
      try {
        const rewrite = await rewriteOf(bench, subject, warning);
        const edits = editsOf(bench, subject, warning, rewrite);
        const { title, detail } = rewrite;
        repairs.push({
          id: `code:${warning.key}`,
          title,
          detail,
          change: { type: 'cells', edits }
        });
      } catch (error) {
        if (!(error instanceof Unsafe)) throw error;
      }
    }
    return repairs.slice(0, MOST_REPAIRS);
  },

  async preview(bench, { change }) {
    if (change.type !== 'cells') throw new MuseError('Only a change to the code can be previewed.');
    return whatIf(bench, withEdits(bench.notebook.cells(), change.edits));
  }
};
