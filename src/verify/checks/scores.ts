import { fact } from '../../monitor/evidence';
import type { Output } from '../../workspace/notebook';
import type { Line } from '../../summary/card';
import { count } from '../../summary/words';
import { agrees, type Claim, isClose, likeClaim } from '../claims/claim';
import { MEASURES } from '../claims/measures';
import { readOutputs } from '../claims/outputs';
import type { Bound, Case } from './case';
import { byOrigin, byWords, type Choice, isFaithful } from './choice';
import { followsTries } from './flaws';
import { excuseFor, RANDOM_FOLDS } from './mismatch';
import { type Finding, inconclusive, subjectOf } from './outcome';
import { isForged, reproduced } from './standing';
import { codeFor, isTrained, type Quantity, type Trial } from './trials';

const MOST_CANDIDATES = 12;
const SWAPPED =
  'The notebook gave the metric the predictions in place of the true values, and the other way round.';
const NOT_ITS_OWN = 'The predictions that the notebook scored are not the model’s.';

/** False for an output that was edited to a number which the notebook gives somewhere else. */
function isPrintedAgain({ origin }: Case, { figure }: Claim, { replayed }: Bound): boolean {
  const times = (outputs: readonly Output[] = []): number =>
    readOutputs(outputs).claims.filter(one => isClose(one.figure.value, figure.value)).length;
  const { id, outputs } = origin.cell!;
  return !replayed || times(replayed.outputs.get(id)) >= times(outputs);
}

/** What a claim is bound to among these trials. */
export function choose(work: Case, claim: Claim, bound: Bound): Choice {
  const { trials } = bound;
  const { origin, subject } = work;
  const own = origin.printed && claim.kind !== 'rows' && byOrigin(claim, trials, origin.cell!.id);
  if (own && isPrintedAgain(work, claim, bound)) return [own];
  if (!claim.measure && claim.kind !== 'rows' && (origin.printed || !origin.run)) {
    return 'This is none of the scores that the notebook works out, and nothing says which measure it is.';
  }
  const near = trials.filter(({ cellId }) => origin.printed && cellId === origin.cell!.id);
  return byWords(claim, near.length > 0 ? near : trials, origin, subject);
}

export function evidenceOf({ cellId, estimator, rows, trainRows, seen, folds }: Trial): Line[] {
  const trained = trainRows ? `, trained on ${count(trainRows, 'row')},` : '';
  const text = folds
    ? `A ${estimator} is cross-validated on ${count(rows, 'row')} in ${count(folds.scores.length, 'fold')}.`
    : `A ${estimator}${trained} is scored on ${count(rows, 'row')}${seen === 0 ? ' that it was not trained on' : ''}.`;
  return [fact(text, { cellId })];
}

function recompute(
  work: Case,
  claim: Claim,
  { snapshot }: Bound,
  quantity: Quantity
): Promise<number> {
  if (claim.kind !== 'rows') {
    return work.number(snapshot, {
      title: `Work out ${subjectOf({ ...claim, kind: 'score' })} again`,
      code: codeFor(quantity)
    });
  }
  const { X_train, X_test } = quantity.trial.codes;
  const parts =
    claim.rows === 'test' ? [X_test] : claim.rows === 'train' ? [X_train] : [X_train, X_test];
  const code = `import numpy as np\n\n${parts.map(part => `np.shape(${part})[0]`).join(' + ')}`;
  return work.number(snapshot, {
    title: `Count ${subjectOf(claim).replace('the number of', 'the')}`,
    code
  });
}

/** Undefined if the live kernel's variables cannot settle it, which a replay then has to. */
async function judge(work: Case, claim: Claim, bound: Bound): Promise<Finding | undefined> {
  const { origin, replayer } = work;
  const { replayed } = bound;
  const choice = choose(work, claim, bound);
  const claimed = claim.figure.text;
  if (typeof choice === 'string' || choice.length === 0 || choice.length > MOST_CANDIDATES) {
    const reason =
      typeof choice === 'string'
        ? choice
        : 'MUSE could not tell which model and rows this speaks of.';
    const cellIds = bound.trials.map(({ cellId }) => cellId).slice(-1);
    const differs =
      replayed &&
      origin.printed &&
      (await replayer.difference(replayed, origin.cell!.id, origin.run));
    return replayed && inconclusive(differs || reason, { claimed, cellIds });
  }
  const values: number[] = [];
  for (const quantity of choice) values.push(await recompute(work, claim, bound, quantity));
  const matches = values.map(value => agrees(claim, value, origin.printed));
  const at = matches.includes(true) ? matches.lastIndexOf(true) : choice.length - 1;
  const [quantity, value] = [choice[at]!, values[at]!];
  const { trial, call, observed } = quantity;
  const own = { ...claim, measure: claim.measure ?? quantity.measure };
  const recomputed = likeClaim(own, value);
  const heldOut = !trial.folds && typeof trial.seen === 'number' && !isTrained(trial);
  const score =
    claim.kind !== 'rows' && own.measure && Number.isFinite(value)
      ? { measure: own.measure, value, heldOut }
      : undefined;
  const files = replayed?.reads.filter(({ made }) => !made).map(({ path }) => path);
  const base = {
    claimed,
    recomputed,
    score,
    evidence: evidenceOf(trial),
    cellIds: [trial.cellId],
    files
  };
  const failed = (summary: string): Finding => ({ ...base, verdict: 'failed', summary });
  const unsure = (why: string): Finding | undefined =>
    replayed && inconclusive(`Worked out again, this comes to ${recomputed}. ${why}`, base);
  const isTaken = typeof observed === 'number' && agrees(own, observed, origin.printed);

  // A printed "1.0" that was forged would agree with 0.96, so a match does not excuse it.
  const isExcused = matches[at] && (trial.folds || call?.swapped || !origin.printed);
  if (isTaken && !isFaithful(quantity, value) && !isExcused) {
    if (trial.folds) return unsure(RANDOM_FOLDS);
    if (call?.swapped) return failed(`${SWAPPED} In the right order it is ${recomputed}.`);
    return isForged(work, trial, 'guesses') || origin.run?.state.driver === 'builtin'
      ? failed(`${NOT_ITS_OWN} Its own predictions give ${recomputed}, not ${claimed}.`)
      : unsure(`${NOT_ITS_OWN} MUSE could not follow how it made them.`);
  }
  if (isTaken || matches[at]) {
    const models = new Set(choice.map(one => one.trial.digest)).size;
    if (models === 1 || matches.every(Boolean) || isMeant(work, claim, choice, values, at)) {
      const finding = reproduced(work, claim, quantity, (replayed ?? bound).trials, base);
      const isPlain = heldOut && score && finding.verdict === 'passed' && !finding.doubts?.length;
      return !replayed && isPlain && followsTries(work, quantity) ? undefined : finding;
    }
    return inconclusive(
      `One of ${models} models or sets of rows gives ${recomputed}, but the text does not say which it means.`,
      base
    );
  }
  const excuse = await excuseFor(work, own, bound, choice, value);
  if (excuse) return unsure(excuse);
  const others = choice.length > 1 ? ' No other model that it may mean gives that either.' : '';
  return failed(
    `Worked out again from the model and its rows, this is ${recomputed}, not ${claimed}.${others}`
  );
}

/** Whether a text calls the run's chosen model by its own name, and has no word for a rival. */
function namesChosen(name: string, claim: Claim, own: Trial, choice: readonly Quantity[]): boolean {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  const [said, called] = [wordsOf(claim.around), wordsOf(name)];
  const rivals = choice.map(({ trial }) => trial).filter(({ digest }) => digest !== own.digest);
  const others = ['other', 'second', ...rivals.flatMap(({ names }) => names.flatMap(wordsOf))];
  return (
    own.names.includes(name) &&
    rivals.every(({ names }) => names.length > 0 && !names.includes(name)) &&
    called.every(word => said.includes(word)) &&
    others.every(word => !said.includes(word) || called.includes(word) || word === 'model')
  );
}

/** Whether the place of a text, a name or the word "best" singles out one of several models. */
function isMeant(
  { origin, subject }: Case,
  claim: Claim,
  choice: readonly Quantity[],
  values: number[],
  at: number
): boolean {
  if (/\bbest\b|\bhighest\b|\blowest\b/i.test(claim.around) && claim.measure) {
    return values[at] === (MEASURES[claim.measure].lowerIsBetter ? Math.min : Math.max)(...values);
  }
  const chosen = origin.run?.state.metrics?.recommended;
  if (chosen && namesChosen(chosen, claim, choice[at]!.trial, choice)) return true;
  const places = choice.map(({ trial }) => subject.code.findIndex(({ id }) => id === trial.cellId));
  const isNearest = places.every((place, other) => other === at || place < places[at]!);
  return isNearest && origin.run === undefined;
}

/** Works a score or a count of rows out again, and compares it with the claim. */
export async function checkScore(work: Case, claim: Claim): Promise<Finding> {
  const live = claim.rows === 'folds' ? undefined : await work.live();
  const settled = live && (await judge(work, claim, live));
  const reason = live ? 'The notebook’s variables as they now are do not settle this.' : undefined;
  return settled ?? (await judge(work, claim, await work.replayed(reason)))!;
}
