import { MuseError, messageOf } from '../../trace/errors';
import type { Outcome } from '../../trace/inquiry';
import { type Bench, Declined } from '../bench';
import type { Claim } from '../claims/claim';
import { isPredictions, readFile, select, type Selected } from '../claims/selection';
import { statementOf } from '../claims/statements';
import { unreadIn } from '../claims/unread';
import type { Verifier } from '../verifier';
import { Case } from './case';
import { commission } from './commission';
import { checkInterval, checkPredictions, savedPredictions } from './files';
import { inform } from './informing';
import { type Finding, inconclusive, outcomeOf, wordingOf } from './outcome';
import { checkable, offerFor, RECOMPUTE, RECOMPUTE_FROM_RAW, routeOf } from './plans';
import { Readiness } from './readiness';
import { checkScore } from './scores';
import { checkStatistic } from './statistics';

/** Whatever keeps a check from ending is its result, unless the user stopped it. */
async function attempt(
  bench: Bench,
  check: () => Promise<Finding>,
  claimed?: string
): Promise<Finding> {
  try {
    return await check();
  } catch (error) {
    if (bench.signal.aborted || !(error instanceof MuseError || error instanceof Declined))
      throw error;
    return inconclusive(messageOf(error), { claimed });
  }
}

function outcome(work: Case, claim: string, finding: Finding): Promise<Outcome> {
  return outcomeOf(work.bench, work.subject, work.origin, claim, finding);
}

/** The standard check that decides a claim. */
function standard(work: Case, claim: Claim): Promise<Finding> {
  const route = routeOf(work, claim);
  const check =
    claim.kind === 'interval' ? checkInterval : route === 'score' ? checkScore : checkStatistic;
  return attempt(work.bench, () => check(work, claim), claim.figure.text);
}

async function decide(work: Case, claims: readonly Claim[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const claim of claims)
    outcomes.push(await outcome(work, wordingOf(claim), await standard(work, claim)));
  return outcomes;
}

async function using<T>(work: Case, use: (work: Case) => Promise<T>): Promise<T> {
  try {
    return await use(work);
  } finally {
    await work.replayer.dispose();
  }
}

function open(bench: Bench, selected: Selected, ready?: Readiness, fromRaw = false): Case {
  const prelude = isPredictions(selected.file) ? savedPredictions(selected.file!) : '';
  return new Case(bench, bench.subject(), selected, { fromRaw, prelude }, ready);
}

const PREDICTIONS = 'The saved predictions are the model’s own';
const UNREAD = 'MUSE could not tell from the words how to work this out, so it was not checked.';

async function verifyReport(bench: Bench): Promise<Outcome[]> {
  const subject = bench.subject();
  const run = subject.runs.findLast(({ state }) => state.inputs.length > 0);
  if (!run)
    throw new MuseError(
      'This notebook has no analysis by MUSE, so there is no final report to check.'
    );
  const [file, metrics, predictions] = [
    'final_report.md',
    'baseline_metrics.json',
    'predictions.csv'
  ].map(name => `${run.dir}/${name}`) as [string, string, string];
  const report = await readFile(bench, file);
  const hasModel = !run.state.stages.some(({ id, unneeded }) => id === 'modeling' && unneeded);
  // With no score, the figures about the data are the result, wherever they stand.
  const claims = report.claims.filter(
    claim => claim.kind !== 'number' || (!hasModel && statementOf(claim)?.complete)
  );
  const unread = unreadIn(report);
  if (claims.length + unread.length === 0)
    throw new MuseError(`${file} states no score or count of rows that MUSE could check.`);
  const origin = { printed: false, file, run };
  return using(
    new Case(bench, subject, origin, { fromRaw: true, prelude: savedPredictions(predictions) }),
    async work => {
      const outcomes = await decide(work, [...claims, ...unread.filter(({ judges }) => !judges)]);
      for (const claim of unread.filter(({ judges }) => judges)) {
        const finding = inconclusive(UNREAD, { claimed: claim.figure.text });
        outcomes.push(await outcome(work, wordingOf(claim), finding));
      }
      if (hasModel && !claims.some(({ kind }) => kind === 'score')) {
        const missing = inconclusive('MUSE found no score in the report that it could read.');
        outcomes.push(await outcome(work, 'The report’s headline score', missing));
      }
      // The report does not rest on the stored results, so they count only if they contradict it.
      const stored = await readFile(bench, metrics).catch(() => undefined);
      const scores =
        stored?.claims.filter(({ kind, rows }) => kind === 'score' && rows === 'test') ?? [];
      for (const claim of scores) {
        const finding = await attempt(bench, () => checkScore(work, claim));
        if (finding.verdict !== 'failed') continue;
        outcomes.push(
          await outcomeOf(
            bench,
            subject,
            { ...origin, file: metrics },
            `${wordingOf(claim)}, in baseline_metrics.json`,
            finding
          )
        );
      }
      const saved = hasModel
        ? await attempt(bench, () => checkPredictions(work, predictions))
        : undefined;
      if (saved?.verdict === 'failed')
        outcomes.push(
          await outcomeOf(bench, subject, { ...origin, file: predictions }, PREDICTIONS, saved)
        );
      return [...new Map(outcomes.map(one => [`${one.claim} ${one.verdict}`, one])).values()];
    }
  );
}

export function createVerifier(): Verifier {
  let ready: Readiness | undefined;
  /** A check that is tried again must not meet the same snapshot, which may be gone. */
  const takeReady = (): Readiness | undefined => {
    const taken = ready;
    ready = undefined;
    return taken;
  };

  return {
    async offer(bench, anchor) {
      try {
        const selected = await select(bench, anchor);
        return offerFor(open(bench, selected), selected);
      } catch (error) {
        if (!(error instanceof MuseError)) throw error;
        return { text: error.message, plans: [] };
      }
    },

    async prepare(bench, anchor) {
      const own = (ready = new Readiness());
      const selected = await select(bench, anchor);
      const work = open({ ...bench, show: () => undefined }, selected, own);
      const isLive = (claim: Claim): boolean =>
        routeOf(work, claim) === 'score' && claim.rows !== 'folds';
      const bound = checkable(work, selected.claims).some(isLive) ? await work.live() : undefined;
      const { snapshot } = bound ?? (await work.liveStates())[0] ?? {};
      if (snapshot) await bench.scratchpad.expect(snapshot, bench.signal);
    },

    async verify(bench, anchor, plan) {
      const selected = await select(bench, anchor);
      const fromRaw = plan.id === RECOMPUTE_FROM_RAW;
      return using(open(bench, selected, takeReady(), fromRaw), async work => {
        const claims = checkable(work, selected.claims);
        if (plan.id !== RECOMPUTE && !fromRaw) {
          const finding = await attempt(bench, () => inform(work, claims[0], plan.id));
          return [await outcome(work, claims[0] ? wordingOf(claims[0]) : plan.title, finding)];
        }
        if (!isPredictions(selected.file)) {
          if (claims.length === 0) throw new MuseError('The selected number is no longer there.');
          return decide(work, claims);
        }
        return [
          await outcome(
            work,
            PREDICTIONS,
            await attempt(bench, () => checkPredictions(work, selected.file!))
          )
        ];
      });
    },

    async verifyWith(bench, anchor, author) {
      const selected = await select(bench, anchor);
      return using(open(bench, selected, takeReady()), async work => {
        const claims = checkable(work, selected.claims);
        const claim = claims.length === 1 ? claims[0] : undefined;
        const finding = await attempt(
          bench,
          () => commission(work, claims, author, one => standard(work, one)),
          claim?.figure.text
        );
        return [await outcome(work, claim ? wordingOf(claim) : anchor.label, finding)];
      });
    },

    verifyReport
  };
}
