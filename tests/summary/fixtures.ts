import { escapeMarkdown } from '../../src/agent/markdown';
import { loadParser, type PythonParser } from '../../src/dataflow/parser';
import type { Card } from '../../src/summary/card';
import { CardBuilder } from '../../src/summary/cards';
import { kindOf, type EventBody } from '../../src/trace/events';
import { hashText } from '../../src/trace/hash';
import { initialState, reduce } from '../../src/trace/reduce';
import type { Cell, CellMetadata, Output } from '../../src/workspace/notebook';

export let parser: PythonParser;
beforeAll(async () => {
  parser = await loadParser();
});

let ids = 0;
export const code = (source: string, ...outputs: Output[]): Cell => ({
  id: `c${ids++}`,
  type: 'code',
  source,
  outputs,
  executionCount: 1
});
export const note = (source: string): Cell => ({
  ...code(source),
  type: 'markdown',
  executionCount: null
});

export const printed = (text: string): Output => ({ output_type: 'stream', name: 'stdout', text });
export const value = (text: string): Output => ({
  output_type: 'execute_result',
  data: { 'text/plain': text },
  metadata: {},
  execution_count: 1
});
export const raised: Output = {
  output_type: 'error',
  ename: 'KeyError',
  evalue: "'age'",
  traceback: []
};

export const build = (cells: readonly Cell[], ...runs: Run[]): Card[] =>
  new CardBuilder(parser).build(cells, runs);
export const texts = (lines: readonly { text: string }[]) => lines.map(({ text }) => text);
export const titles = (cards: Card[]) => texts(cards.map(({ title }) => title));

/** A run's trace and cells, written as the agent writes them. */
export class Run {
  readonly dir = 'a.muse';
  cells: Cell[] = [];
  state = initialState({
    ...{ seq: 0, time: 0, run: 'r', revision: 0, actor: 'user', kind: 'user', type: 'goal' },
    ...{ format: 1, text: 'Predict churn', inputs: ['a.csv'], driver: 'builtin', hints: {} }
  } as any);
  private stage = '';

  record(body: EventBody): this {
    const seq = this.state.seq + 1;
    const envelope = {
      seq,
      time: seq,
      run: 'r',
      revision: 0,
      actor: 'agent',
      kind: kindOf(body.type)
    };
    this.state = reduce(this.state, [{ ...envelope, ...body } as any]);
    return this;
  }

  write(role: CellMetadata['role'], title: string, cell: Cell): Cell {
    const tag = { stage: this.stage, role, title };
    const { id: cellId, type, source } = cell;
    this.record({
      type: 'cell-written',
      cellId,
      cellType: type as 'code',
      source,
      tag,
      after: null
    });
    this.cells.push({ ...cell, muse: { run: 'r', ...tag } });
    return this.cells.at(-1)!;
  }

  start(stage: string, title: string, heading = true): this {
    this.stage = stage;
    this.record({ type: 'stage-started', stage, title });
    if (heading) this.write('heading', title, note(`## ${title}`));
    return this;
  }

  step(title: string, cell: Cell, status: 'ok' | 'error' | 'running' = 'ok'): Cell {
    const written = this.write('step', title, cell);
    const ids = { executionId: `e${cell.id}`, cellId: cell.id };
    this.record({
      type: 'execution-started',
      ...ids,
      hash: hashText(cell.source),
      incarnation: 'k'
    });
    if (status !== 'running') this.record({ type: 'execution-finished', ...ids, status, count: 1 });
    return written;
  }

  end(summary: string, findings: { text: string; cellId?: string }[] = [], failed = false): this {
    const bullets = findings.map(({ text }) => `- ${escapeMarkdown(text)}`).join('\n');
    this.write('findings', 'Findings', note(`${escapeMarkdown(summary)}\n\n${bullets}`));
    const type = failed ? 'stage-failed' : 'stage-completed';
    return this.record({ type, stage: this.stage, summary, findings } as EventBody);
  }
}

/** Two ended stages. The first has two steps, a saved table and a report. */
export function analysis() {
  const run = new Run().start('cleaning', 'Data Cleaning');
  run.record({ type: 'thought', text: 'Blank charges cannot be used.' });
  const load = run.step(
    'Load the table',
    code('RUN_DIR = "a.muse"\ndf = pd.read_csv("a.csv", sep=";")\ndf.shape', value('(7043, 21)'))
  );
  const clean = run.step(
    'Drop blank rows',
    code(
      'df = df.dropna()\nprint(len(df))\ndf.to_csv(f"{RUN_DIR}/data_cleaned.csv")',
      printed('7032 0.26537')
    )
  );
  run.record({ type: 'file', name: 'data_cleaned.csv', hash: 'h', size: 1, cellId: clean.id });
  run.record({ type: 'file', name: 'data_cleaning_report.md', hash: 'h', size: 1 });
  run.end('Removed 11 rows.', [{ text: '7,032 rows remain.', cellId: clean.id }]);
  run.start('eda', 'Exploratory Data Analysis').step('Chart tenure', code('df["tenure"].hist()'));
  run.end('New customers leave most.');
  return { run, load, clean };
}
