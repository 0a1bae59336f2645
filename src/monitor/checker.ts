import { FactReader } from '../dataflow/facts';
import { type Flow, traceFlow, tracingFlow } from '../dataflow/flow';
import type { PythonParser } from '../dataflow/parser';
import { messageOf } from '../trace/errors';
import { hashText } from '../trace/hash';
import { tooManyCells } from '../trace/limits';
import type { Measurement } from '../trace/measurement';
import { type Work, finish } from '../trace/slices';
import type { Cell } from '../workspace/notebook';
import { type Alarm, type Rule, SEVERITIES } from './rule';
import { RULES } from './rules';
import { stepsOf } from './rules/code/variables';
import { allSites, sitesOf } from './rules/walk';
import type { RunRecord, Subject } from './subject';
import type { CheckResult, Unchecked, Warning } from './warning';

export interface CheckInput {
  readonly cells: readonly Cell[];
  /** The kernel's language, if the notebook names one. */
  readonly language?: string;
  readonly runs?: readonly RunRecord[];
  readonly measured?: (cell: Cell) => Measurement | undefined;
  /** What a model found, by rule. One that a rule also found is merged into the rule's. */
  readonly judged?: readonly (Alarm & { readonly rule: string; readonly judgedBy: string })[];
  /** The user's reasons for dismissing warnings, by key. */
  readonly dismissed?: Readonly<Record<string, string>>;
  /** The ids of the rules that are switched off. */
  readonly off?: readonly string[];
}

/** A notebook that names no language is taken to be in Python. */
export function isPython(language = 'python'): boolean {
  return /python|pyspark/i.test(language);
}

/** `# muse: ignore[rule, rule]` silences those rules on its line. */
const IGNORE = /(?:#|<!--)\s*muse:\s*ignore\[([^\]]*)\]/;

function silences(line: string, rule: string): boolean {
  const named = IGNORE.exec(line)?.[1];
  return named?.split(',').some(id => id.trim() === rule) ?? false;
}

const spotKey = ({ cellId, line }: Alarm): string => `${cellId}:${line}`;

function concerns({ cellId, evidence }: Alarm, id: string): boolean {
  const links = evidence.flatMap(line => line.links);
  return cellId === id || links.some(link => link.type === 'cell' && link.cellId === id);
}

/** Checks one notebook, again and again as it changes. An edit parses only its own cell. */
export class Checker {
  constructor(
    private readonly parser: PythonParser,
    private readonly rules: readonly Rule[] = RULES,
    private readonly facts = new FactReader(parser)
  ) {}

  check(input: CheckInput): CheckResult {
    return finish(this.checking(input));
  }

  *checking(input: CheckInput): Work<CheckResult> {
    const { language, judged = [], off = [] } = input;
    if (!isPython(language)) {
      const message = `This notebook is in ${language}. MUSE checks only Python, so its code was not checked.`;
      return { warnings: [], unchecked: [{ message }] };
    }
    const refusal = tooManyCells(input.cells.length);
    if (refusal) return { warnings: [], unchecked: [{ message: refusal }] };
    const subject = yield* this.preparing(input);
    const places = new Map(input.cells.map((cell, index) => [cell.id, { cell, index }]));
    const unchecked: Unchecked[] = subject.code
      .filter(cell => cell.module.hasError)
      .map(({ id }) => ({
        cellId: id,
        message: 'A cell is not valid Python, so only part of it was checked.'
      }));
    const warnings: Warning[] = [];
    const seen = new Map<string, Set<string>>();

    for (const rule of this.rules.filter(({ id }) => !off.includes(id))) {
      yield;
      let alarms: readonly Alarm[] = [];
      try {
        alarms = rule.check?.(subject) ?? [];
      } catch (error) {
        unchecked.push({
          rule: rule.id,
          message: `The rule ${rule.id} did not run: ${messageOf(error)}`
        });
      }
      const opinions = judged.filter(
        opinion =>
          opinion.rule === rule.id && !alarms.some(alarm => concerns(alarm, opinion.cellId))
      );
      const covered = new Set(
        warnings
          .filter(one => one.rule === rule.yieldsTo && one.dismissed === undefined)
          .map(spotKey)
      );
      for (const alarm of [...alarms, ...opinions].filter(one => !covered.has(spotKey(one)))) {
        const cell = alarm.file ? undefined : places.get(alarm.cellId)?.cell;
        const [line = '', closing = ''] = cell ? this.linesAt(cell, alarm.line) : [];
        const identity = `${rule.id}:${hashText(line.trim() || alarm.message).slice(0, 8)}`;
        const twins = seen.get(identity) ?? new Set();
        if (silences(line, rule.id) || silences(closing, rule.id) || twins.has(alarm.cellId))
          continue;
        // Cell ids are no part of the key, since an old notebook gets new ones each time it opens.
        const key = twins.size > 0 ? `${identity}:${twins.size}` : identity;
        seen.set(identity, twins.add(alarm.cellId));
        const { id, title, why } = rule;
        warnings.push({ ...alarm, key, rule: id, title, why, dismissed: input.dismissed?.[key] });
      }
    }
    const order = (a: Warning, b: Warning): number =>
      (places.get(a.cellId)?.index ?? 0) - (places.get(b.cellId)?.index ?? 0) ||
      a.line - b.line ||
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
    return { warnings: warnings.sort(order), unchecked };
  }

  /** A line, and the last one of its statement, which is where a formatter moves its comment. */
  private linesAt({ type, source }: Cell, line: number): (string | undefined)[] {
    const lines = source.split('\n');
    if (type !== 'code' || !IGNORE.test(source)) return [lines[line - 1]];
    const statement = allSites(this.parser.parse(source)).findLast(
      ({ node }) => /^(assign|update|expression|return)$/.test(node.kind) && node.line <= line
    )?.node;
    const last = source.slice(0, statement?.end ?? 0).split('\n').length;
    return [lines[line - 1], lines[Math.max(line, last) - 1]];
  }

  /** The subject, with all that the rules share worked out ahead of them. */
  private *preparing(input: CheckInput): Work<Subject> {
    const subject = this.subjectOf(input);
    for (const { module } of subject.code) {
      sitesOf(module, 'call');
      stepsOf(module);
      yield;
    }
    try {
      const { cells, code, runs } = subject;
      return { cells, code, runs, flow: yield* tracingFlow(code, this.parser) };
    } catch {
      // It fails again inside the rules that need it, and they say so.
      return subject;
    }
  }

  subjectOf({ cells, runs = [], measured }: CheckInput): Subject {
    const filled = cells.filter(cell => cell.type === 'code' && /\S/.test(cell.source));
    const facts = this.facts.read(filled);
    const code = filled.map(cell => ({
      ...cell,
      module: this.parser.parse(cell.source),
      facts: facts.get(cell.id)!,
      measured: measured?.(cell)
    }));
    const { parser } = this;
    let flow: Flow | undefined;
    return {
      cells,
      code,
      runs,
      // Worked out inside the first rule that asks, so that a failure stops only the rules that need it.
      get flow() {
        return (flow ??= traceFlow(code, parser));
      }
    };
  }
}
