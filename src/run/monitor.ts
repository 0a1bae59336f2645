import type { FactReader } from '../dataflow/facts';
import type { Model } from '../llm/model';
import { Checker, isPython } from '../monitor/checker';
import { type Chunk, judgeChunk } from '../monitor/judge';
import { Measurements } from '../monitor/measure';
import { judgedAlarms, lastExecution, recordedFacts } from '../monitor/recorded';
import { RULES } from '../monitor/rules';
import type { CodeCell, RunRecord, Subject } from '../monitor/subject';
import type { CheckResult, Unchecked, Warning } from '../monitor/warning';
import type { Card } from '../summary/card';
import { cellsOf, digestOf } from '../summary/content';
import type { Opinion } from '../trace/events';
import { tooManyCells } from '../trace/limits';
import type { Measurement } from '../trace/measurement';
import { type Work, finish, inSlices } from '../trace/slices';
import { runningStage } from '../trace/state';
import type { Cell } from '../workspace/notebook';
import type { Host } from './host';
import { type RowFlow, tracingRows } from './overview/row-flow';
import { type Unmeasured, unmeasuredIn } from './overview/unmeasured';

/** Half-typed code is not worth a warning, nor the time to check it. */
const TYPING_PAUSE_MS = 400;
/** How many chunks a review asks about at once. */
const REVIEW_LANES = 3;

export interface Checked {
  readonly checks: CheckResult;
  /** With those of a stage that the agent is in the middle of, on which a result may yet rest. */
  readonly everyWarning: readonly Warning[];
  readonly rows?: RowFlow;
  readonly unmeasured?: Unmeasured;
}

/** Keeps one notebook's warnings up to date. It checks only when someone looks. */
export class Monitor {
  readonly measurements: Measurements;
  private readonly checker: Checker;
  /** Replaced at each refresh, so that a check which one has overtaken is not kept. */
  private latest: { work?: Work<Checked>; result?: Checked; promised?: Promise<Checked> } = {};
  private measuring?: Promise<void>;
  private timer?: ReturnType<typeof setTimeout>;
  /** What a model made of chunks outside a run, by their content. It lasts as long as the page. */
  private readonly reviewed = new Map<string, { model: string; opinions: Opinion[] }>();

  constructor(
    private readonly host: Host,
    facts: FactReader,
    private readonly runs: () => readonly RunRecord[],
    private readonly onChange: () => void
  ) {
    this.checker = new Checker(host.parser, RULES, facts);
    this.measurements = new Measurements(host.kernel);
  }

  get checks(): CheckResult {
    return finish(this.checking()).checks;
  }

  get everyWarning(): readonly Warning[] {
    return finish(this.checking()).everyWarning;
  }

  /** All who wait for one check share its steps. */
  *checking(): Work<Checked> {
    const { latest } = this;
    while (!latest.result) {
      const work = latest.work ?? this.check();
      // If a step throws, the next reader starts again.
      latest.work = undefined;
      const step = work.next();
      if (step.done) latest.result = step.value;
      else yield void (latest.work = work);
    }
    return latest.result;
  }

  /** The check, for one who can wait while the page breathes. */
  checked(): Promise<Checked> {
    return (this.latest.promised ??= inSlices(this.checking(), this.host.breathe));
  }

  subject(): Subject {
    const cells = this.host.notebook.cells();
    return this.checker.subjectOf({ cells, runs: this.runs(), measured: this.measured() });
  }

  /** This version of a code cell that is not blank, read in its place in the notebook. */
  codeOf(cell: Cell): CodeCell {
    const cells = this.host.notebook.cells();
    const at = cells.findIndex(({ id }) => id === cell.id);
    const { code } = this.checker.subjectOf({
      cells: at < 0 ? [...cells, cell] : cells.with(at, cell)
    });
    return code.find(({ id }) => id === cell.id)!;
  }

  /** What the kernel last measured for a cell as it now stands: in this page, or else in a run. */
  measured(): (cell: Cell) => Measurement | undefined {
    const recorded = recordedFacts([], this.runs()).measured;
    return cell => this.measurements.of(cell) ?? recorded(cell);
  }

  /** Calls made while one is waiting behind other cells are served by that one. */
  measure(signal: AbortSignal): Promise<void> {
    const done = (): void => {
      this.measuring = undefined;
      this.refresh();
    };
    return (this.measuring ??= this.measurements.collect(signal).then(done, done));
  }

  dismiss(key: string, reason: string | null): void {
    const { notebook } = this.host;
    const { runs = [], dismissed: earlier = {} } = notebook.metadata() ?? {};
    const dismissed = { ...earlier, [key]: reason ?? '' };
    if (reason === null) delete dismissed[key];
    notebook.setMetadata({ runs, dismissed });
    this.refresh();
  }

  refresh(): void {
    this.dispose();
    this.latest = {};
    this.onChange();
  }

  refreshSoon(): void {
    this.dispose();
    this.timer = setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  async chunk(card: Card): Promise<Chunk> {
    const now = { card, cells: this.host.notebook.cells(), goal: '', measured: this.measured() };
    return { ...now, known: (await this.checked()).checks.warnings };
  }

  /** Has a model judge each chunk that it has not yet seen as it now stands. */
  async review(model: Model, cards: readonly Card[], signal: AbortSignal): Promise<void> {
    const queue = [...cards];
    const lane = async (): Promise<void> => {
      for (let card = queue.shift(); card; card = queue.shift()) {
        const chunk = await this.chunk(card);
        const own = cellsOf(card, chunk.cells);
        const digest = digestOf(card, own);
        if (this.reviewed.has(digest) || !own.some(cell => cell.type === 'code')) continue;
        const { opinions } = await judgeChunk(model, chunk, signal);
        this.reviewed.set(digest, { model: model.info.id, opinions });
        this.refresh();
      }
    };
    await Promise.all(Array.from({ length: REVIEW_LANES }, lane));
  }

  private *check(): Work<Checked> {
    const { notebook, settings } = this.host;
    const cells = notebook.cells();
    const runs = this.runs();
    const reviews = [...this.reviewed.values()].reverse();
    const { warnings, unchecked } = yield* this.checker.checking({
      cells,
      runs,
      language: notebook.language,
      measured: this.measured(),
      judged: [
        ...recordedFacts(cells, runs).judged,
        ...reviews.flatMap(({ model, opinions }) => judgedAlarms(cells, model, opinions))
      ],
      dismissed: notebook.metadata()?.dismissed,
      off: settings().rulesOff
    });
    // Work that the agent is in the middle of would look unfinished, and it may yet repair it.
    const busy = runs.flatMap(({ state }) =>
      state.status === 'running' ? `${state.id} ${runningStage(state)?.id}` : []
    );
    const settled = ({ cellId = '' }: { cellId?: string }): boolean => {
      const muse = notebook.cell(cellId)?.muse;
      return !muse || !busy.includes(`${muse.run} ${muse.stage}`);
    };
    const checks = {
      warnings: warnings.filter(settled),
      unchecked: [...unchecked.filter(settled), ...runs.flatMap(missingJudgement)]
    };
    const isMeasured = !tooManyCells(cells.length) && cells.some(this.measured());
    const rows = isMeasured ? yield* tracingRows(this.subject().code) : undefined;
    const last = (cell: Cell): Measurement | undefined =>
      this.measurements.last(cell) ?? lastExecution(runs, cell)?.measured;
    const gap = isPython(notebook.language)
      ? unmeasuredIn(cells, this.measured(), last)
      : undefined;
    const unmeasured = gap && this.measuring ? { ...gap, cause: 'awaited' as const } : gap;
    return { checks, everyWarning: warnings, rows, unmeasured };
  }
}

export function missingJudgement({ state }: RunRecord): Unchecked[] {
  const failed = state.stages.filter(
    ({ status, judgement }) => status === 'done' && judgement?.failure
  );
  const titles = failed.map(({ title }) => `“${title}”`).join(', ');
  const failure = failed[0]?.judgement?.failure;
  // What stopped the agent too, such as a quota, is in the run's own message.
  const cause = failure === state.statusMessage ? '' : ` ${failure}`;
  const message = `A model could not review ${titles}, so only the rules checked that.${cause}`;
  return failed.length > 0 ? [{ message }] : [];
}
