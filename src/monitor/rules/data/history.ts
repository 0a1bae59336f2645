import type { Line } from '../../../summary/card';
import { count, quote } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Subject } from '../../subject';
import { stringsIn } from '../code/syntax';
import { argumentOf, calledName, codeOf } from '../walk';
import { gapsBefore, type Removal } from './removals';
import { type Act, actAt, callIn } from './statements';

const LOOKS_BACK = /^(shift|diff|pct_change|rolling)$/;

/** A negative shift looks ahead, as when a target is built. */
function looksBack({ cell, nodes }: Act): boolean {
  const steps = nodes.flatMap(node =>
    node.kind === 'call' && LOOKS_BACK.test(calledName(node))
      ? [argumentOf(node, 0, 'periods')]
      : []
  );
  return steps.length > 0 && !steps.some(by => by && codeOf(cell.module, by).startsWith('-'));
}

/** The lag or rolling value whose empty first rows are most of what a `dropna` removed, if any. */
export function shortHistory(subject: Subject, removal: Removal): Line | undefined {
  const call = callIn(removal.act, /^dropna$/);
  if (call?.kind !== 'call') return undefined;
  const subset = argumentOf(call, undefined, 'subset');
  const lost = removal.rowsBefore - removal.frame.after.rows;
  const patchy = [...gapsBefore(subject, removal.frame)]
    .filter(([column]) => !subset || stringsIn(subset)?.includes(column))
    .filter(([, gaps]) => gaps > lost / 2)
    .sort(([, a], [, b]) => b - a);
  const frames = subject.code.flatMap(cell =>
    (cell.measured?.frames ?? []).map(frame => ({ cell, ...frame }))
  );
  for (const [column, gaps] of patchy) {
    const made = frames.find(({ added }) => added?.includes(column));
    const act = made && actAt(made.cell, made.line, made.name);
    if (!act || !looksBack(act)) continue;
    const rows = `${made.estimated ? 'about ' : ''}${count(Math.round(gaps), 'row')}`;
    const fact = `${quote(column)} is worked out from earlier rows, so it is empty in ${rows} with too little history`;
    return factAt(act.cell, act.line, fact);
  }
  return undefined;
}
