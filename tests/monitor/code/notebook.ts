// Small notebooks as they are saved, with outputs, and as a run leaves them.
import type { CheckInput } from '../../../src/monitor/checker';
import type { Rule } from '../../../src/monitor/rule';
import { hashText } from '../../../src/trace/hash';
import { initialState } from '../../../src/trace/reduce';
import type { RunState } from '../../../src/trace/state';
import type { Cell, Output } from '../../../src/workspace/notebook';
import { warningsOf } from '../../support/rules';

export const LOAD = "df = pd.read_csv('orders.csv')\n";

function outputOf(text: string): Output {
  const [, ename, evalue] = /^! (\w+):? ?(.*)/.exec(text) ?? [];
  if (ename) return { output_type: 'error', ename, evalue, traceback: [] };
  if (text === 'PLOT')
    return { output_type: 'display_data', data: { 'image/png': '' }, metadata: {} };
  return { output_type: 'stream', name: 'stdout', text: `${text}\n` };
}

/**
 * Each text is a cell: `md: text`, or code and then `=> output` lines, where `! Name: cause` is an
 * error and `PLOT` a picture. Cells ran in order, unless they start with a count such as `[7] `.
 */
export function saved(...texts: string[]): CheckInput {
  let count = 0;
  const cells = texts.map((text, index): Cell => {
    const id = `cell-${index}`;
    if (text.startsWith('md: ')) {
      return { id, type: 'markdown', source: text.slice(4), outputs: [], executionCount: null };
    }
    const [, given, rest] = /^(?:\[(\d*)\] )?([^]*)/.exec(text)!;
    const [source, ...shown] = rest.split(/\s=> /);
    const executionCount = given === undefined ? ++count : given ? (count = Number(given)) : null;
    return { id, type: 'code', source, outputs: shown.map(outputOf), executionCount };
  });
  return { cells };
}

/** The notebook as the work of a finished run with one stage, which executed each cell as it stands. */
export function asRun(
  { cells }: CheckInput,
  changes: Partial<RunState> = {},
  { stage = {}, reports = {} } = {}
): CheckInput {
  const muse = { run: 'r', stage: 'eda', role: 'step', title: 'A step' } as const;
  const goal: any = { run: 'r', seq: 0, text: 'Who will leave?', inputs: ['orders.csv'] };
  const byId = (entry: (cell: Cell) => object) =>
    new Map<string, any>(cells.map(cell => [cell.id, entry(cell)]));
  const state: RunState = {
    ...initialState(goal),
    status: 'finished',
    stages: [{ id: 'eda', seq: 1, status: 'done', summary: '', findings: [], ...stage } as any],
    cells: byId(({ id, source }) => ({ id, source })),
    executions: byId(({ source, executionCount: count }) => ({
      hash: hashText(source),
      count,
      incarnation: 'a',
      status: 'ok'
    })),
    ...changes
  };
  return {
    cells: cells.map(cell => ({ ...cell, muse })),
    runs: [{ dir: 'nb.muse', state, reports: new Map(Object.entries<string>(reports)) }]
  };
}

type Notebook = string | CheckInput;

/** Each of `fires` gives one warning, on a line that holds its text. Each of `quiet` gives none. */
export function cases(
  rule: Rule,
  fires: Record<string, [notebook: Notebook, line: string]>,
  quiet: Record<string, Notebook>
) {
  test.each(Object.entries(fires))('fires on %s', async (_, [notebook, line]) => {
    const warnings = await warningsOf(rule, notebook);
    expect(warnings.map(({ code }) => code)).toEqual([expect.stringContaining(line)]);
    expect(rule.severities).toContain(warnings[0].severity);
  });
  test.each(Object.entries(quiet))('is quiet on %s', async (_, notebook) => {
    expect(await warningsOf(rule, notebook)).toEqual([]);
  });
}
