import * as z from 'zod';
import { type Scoring, traceScores } from '../../dataflow/influence';
import type { CodeCell, Subject } from '../../monitor/subject';
import { figures } from '../../summary/numbers';
import { MuseError } from '../../trace/errors';
import { untilAborted } from '../../workspace/abort';
import { scoresFiles, withoutNewFile } from '../../workspace/notebook';
import { outputText } from '../../workspace/outputs';
import type { Bench, ScratchCell } from '../bench';
import type { Origin } from '../claims/selection';
import type { Snapshot } from '../scratch';
import { Readiness } from './readiness';
import { LONG_SECONDS, type Replayed, Replayer } from './replay';
import { type Site, scoringCalls, siteOf } from './sites';
import { liveStates, namesIn, type State, storyIn, upstream } from './states';
import { type Trial, TRIALS, trialSchema } from './trials';

/** Trials, and the snapshot in which their code means what it did when they were scored. */
export interface Bound {
  readonly snapshot: Snapshot;
  readonly trials: readonly Trial[];
  readonly replayed?: Replayed;
}

export const CHANGED =
  'What this number rests on has changed since, or is not among the notebook’s variables.';
export const FROM_RAW = 'This check starts from the raw data, and trusts nothing that is stored.';
/** Nobody reads a setting off a longer output. */
const MOST_LINES = 200;
const SCORES = /score|metric|error|\bcross_val|\.predict|SearchCV|classification_report/i;

/** One check's work on the claims of one text or output. Nothing in it is done twice. */
export class Case {
  readonly replayer: Replayer;
  private readonly values = new Map<string, Promise<unknown>>();
  private states?: Promise<State[]>;
  private traced?: readonly Scoring[];
  private found?: Promise<Bound | undefined>;

  constructor(
    readonly bench: Bench,
    readonly subject: Subject,
    readonly origin: Origin,
    /** With `fromRaw` the live kernel is not looked at. `prelude` runs before a replay. */
    readonly options: { readonly fromRaw?: boolean; readonly prelude?: string } = {},
    private readonly ready = new Readiness()
  ) {
    this.replayer = new Replayer(bench, subject, cell =>
      this.isAside(cell) ? withoutNewFile(cell) : cell.source
    );
  }

  /** No result of the analysis rests on the file that the user last scored, which may be gone. */
  private isAside(cell: CodeCell): boolean {
    return !this.origin.printed && cell.muse !== undefined && scoresFiles(cell);
  }

  /** The cells whose scores the claims may be about. */
  scope(): readonly CodeCell[] {
    const { printed, cell, run } = this.origin;
    if (printed) return upstream(this.subject, [cell!.id]);
    if (!run) return this.subject.code;
    const own = this.subject.code.filter(({ muse }) => muse?.run === run.state.id);
    const last = own.findLastIndex(
      ({ muse }) => muse!.stage === 'report' || muse!.stage === cell?.muse?.stage
    );
    return last < 0 ? own : own.slice(0, last + 1);
  }

  scorings(): readonly Scoring[] {
    const { code } = this.subject;
    return (this.traced ??= traceScores(code, this.bench.parser, id =>
      outputText(code.find(cell => cell.id === id)!.outputs)
        .split('\n', MOST_LINES)
        .map(text => ({ text, numbers: figures(text).map(({ value }) => value) }))
    ));
  }

  liveStates(): Promise<State[]> {
    return (this.states ??= this.options.fromRaw
      ? Promise.resolve([])
      : liveStates(this.bench, this.subject, this.ready));
  }

  /** The scope's scores, in a snapshot in which nothing that any of them rests on has changed. */
  live(): Promise<Bound | undefined> {
    return (this.found ??= this.findLive());
  }

  private async findLive(): Promise<Bound | undefined> {
    const scope = this.scope().map(({ id }) => id);
    const calls = scoringCalls(storyIn(this.subject)).map(({ chapter }) => chapter.cellId!);
    const scoring = [...new Set(calls)].filter(id => scope.includes(id));
    const { printed, cell, run } = this.origin;
    // An output that its own cell scored rests on no other cell's scores.
    const own = printed && scoring.includes(cell!.id) ? [cell!.id] : [];
    // A person's text speaks of what stands above it.
    const order = this.subject.cells.map(({ id }) => id);
    const above = scoring.filter(id => cell && !run && order.indexOf(id) <= order.indexOf(cell.id));
    const needed = [own, above].find(ids => ids.length > 0) ?? scoring;
    for (const { snapshot, story, shown } of needed.length > 0 ? await this.liveStates() : []) {
      const chapters = needed.map(id => shown.get(id));
      if (chapters.includes(undefined) || (printed && !shown.has(cell!.id))) continue;
      const all = scoringCalls(story)
        .filter(({ chapter }) => chapters.includes(chapter))
        .map(siteOf);
      const sites = all.filter((site): site is Site => site !== undefined);
      // A printed number is bound to its own call. Words could mean any, so all must be at hand.
      if (sites.length === 0 || (!printed && sites.length < all.length)) continue;
      const trials = await this.trialsAt(snapshot, sites);
      if (trials) return { snapshot, trials };
    }
    return undefined;
  }

  private async trialsAt(snapshot: Snapshot, sites: readonly Site[]): Promise<Trial[] | undefined> {
    const { bench, ready } = this;
    const key = JSON.stringify([snapshot.id, sites]);
    // Earlier work may have been called off, or have met a limit that does not hold now.
    const earlier = ready.trials.get(key)?.catch(() => undefined);
    const known = earlier && (await untilAborted(earlier, bench.signal));
    if (known) return known;
    const codes = sites.flatMap(({ codes, guess, options }) => [
      ...Object.values(codes),
      guess,
      `f(${options})`
    ]);
    const trials = bench.scratchpad
      .run(snapshot, '', {
        signal: bench.signal,
        prepare: { helper: TRIALS, name: 'of_sites', args: { sites } },
        needs: namesIn(bench, codes.join('\n'))
      })
      .then(({ prepared }) => z.array(trialSchema).safeParse(prepared).data);
    ready.trials.set(key, trials);
    return trials;
  }

  /** The cells run again, as far as the claims need. */
  replay(reason = CHANGED): Promise<Replayed> {
    const { fromRaw, prelude } = this.options;
    const { printed, run } = this.origin;
    const { fits, evaluations } = this.subject.flow;
    const working = new Set([...fits, ...evaluations].map(({ place }) => place.caller.cellId));
    const scope = this.scope().filter(cell => !this.isAside(cell) || working.has(cell.id));
    const scoring = printed || run ? scope : scope.filter(({ source }) => SCORES.test(source));
    const cells = this.replayer.through((scoring.length > 0 ? scoring : scope).map(({ id }) => id));
    if (cells.length === 0)
      throw new MuseError('The notebook has no code that this could come from.');
    return this.replayer.replay(cells, fromRaw ? FROM_RAW : reason, prelude);
  }

  async replayed(reason?: string): Promise<Bound> {
    const replayed = await this.replay(reason);
    const scope = this.scope();
    const inScope = ({ cellId }: Trial): boolean => scope.some(({ id }) => id === cellId);
    return { snapshot: replayed.snapshot, trials: replayed.trials.filter(inScope), replayed };
  }

  /** The value of one of MUSE's own scratch cells. Throws a MuseError that says why there is none. */
  value(
    snapshot: Snapshot,
    { title, code, needs }: Pick<ScratchCell, 'title' | 'code' | 'needs'>
  ): Promise<unknown> {
    const key = `${snapshot.id} ${code}`;
    if (!this.values.has(key)) {
      const seconds = /cross_val|\.fit\(/.test(code) ? LONG_SECONDS : undefined;
      const cell = {
        title,
        code,
        author: 'muse',
        needs: needs ?? namesIn(this.bench, code),
        seconds
      } as const;
      const value = this.bench.run(snapshot, cell).then(({ status, reason, value }) => {
        if (status !== 'ok') throw new MuseError(`The check could not be finished. ${reason}`);
        return value;
      });
      this.values.set(key, value);
    }
    return this.values.get(key)!;
  }

  async number(snapshot: Snapshot, cell: Pick<ScratchCell, 'title' | 'code'>): Promise<number> {
    const value = await this.value(snapshot, cell);
    if (typeof value !== 'number') throw new MuseError('The check’s code gave no number.');
    return value;
  }
}
