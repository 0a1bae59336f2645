import { fact } from '../../monitor/evidence';
import { touchesOf } from '../../monitor/rules/code/variables';
import { figures } from '../../summary/numbers';
import { shorten } from '../../summary/words';
import { MuseError } from '../../trace/errors';
import { agrees, type Claim, isNear, likeClaim, SOLVER_NOISE } from '../claims/claim';
import type { Replayed } from './replay';
import type { Snapshot } from '../scratch';
import type { Author, Commission } from '../verifier';
import type { Case } from './case';
import { bind } from './informing';
import { type Finding, inconclusive, subjectOf } from './outcome';
import { routeOf } from './plans';
import { cellAbove, stateAfter } from './stated';
import { namesIn, upstream } from './states';
import type { Quantity } from './trials';

const LONGEST_CODE = 12_000;

interface Footing {
  readonly snapshot: Snapshot;
  readonly replayed?: Replayed;
  readonly cellId: string;
  readonly quantity?: Quantity;
}

async function footingOf(work: Case, claim: Claim | undefined): Promise<Footing> {
  if (claim && routeOf(work, claim) === 'score') {
    const found = await bind(work, claim).catch((error: unknown) => {
      if (!(error instanceof MuseError)) throw error;
    });
    if (found) return { ...found[0], quantity: found[1], cellId: found[1].trial.cellId };
  }
  const cell = cellAbove(work);
  if (!cell) throw new MuseError('The notebook has no code that this could come from.');
  const names = touchesOf(cell.module).map(({ name }) => name);
  return { ...(await stateAfter(work, cell, names)), cellId: cell.id };
}

/** Text with the claimed values taken out, wherever they stand. */
function without(claims: readonly Claim[], text: string): string {
  return figures(text)
    .filter(figure => figure.unit < 1 || figure.value > 9)
    .filter(({ value, percent }) =>
      claims.some(claim => [value, -value].some(one => agrees(claim, percent ? one / 100 : one)))
    )
    .reduceRight(
      (rest, { index, text: own }) => `${rest.slice(0, index)}…${rest.slice(index + own.length)}`,
      text
    );
}

/** Has an author write a check for the state that a claim is bound to, and compares its value. */
export async function commission(
  work: Case,
  claims: readonly Claim[],
  author: Author,
  standard: (claim: Claim) => Promise<Finding>
): Promise<Finding> {
  const { bench, subject, origin } = work;
  const { snapshot, replayed, cellId, quantity } = await footingOf(work, claims[0]);
  const code = upstream(subject, [cellId])
    .map(({ source }) => source)
    .join('\n\n# %%\n')
    .slice(-LONGEST_CODE);
  const parts = Object.entries(quantity?.trial.codes ?? {}).map(([role, own]) => `${role}: ${own}`);
  const brief = [
    claims.length === 1
      ? `The number is ${subjectOf(claims[0]!)}.`
      : 'No single number is selected.',
    parts.length > 0 && `What it rests on, as Python expressions:\n${parts.join('\n')}`,
    `The code that led to it:\n${code}`
  ];
  const run: Commission['run'] = ({ title, code }) =>
    bench.run(snapshot, { title, code, author: 'model', needs: namesIn(bench, code) });
  const cell = await author({ brief: without(claims, brief.filter(Boolean).join('\n\n')), run });
  const { status, reason, value } = await run(cell);

  const [claim] = claims;
  const base = {
    claimed: claims.length === 1 ? claim!.figure.text : undefined,
    evidence: [fact('The check starts from the variables as this cell left them.', { cellId })],
    cellIds: [cellId]
  };
  if (status !== 'ok') return inconclusive(`The check could not be finished. ${reason}`, base);
  if (!cell.decides || claims.length !== 1) {
    const shown =
      value === undefined || value === null
        ? 'Its output is above.'
        : `It gives ${shorten(JSON.stringify(value), 200)}.`;
    return { ...base, summary: `This check gives evidence and no verdict. ${shown}` };
  }
  if (typeof value !== 'number') return inconclusive('The check’s code gave no number.', base);
  const both = { ...base, recomputed: likeClaim(claim!, value) };
  if (agrees(claim!, value, origin.printed)) {
    const summary = `Your check gives ${both.recomputed}, as claimed.`;
    const passed = { ...both, verdict: 'passed', summary } as const;
    if (routeOf(work, claim!) !== 'score') return passed;
    // The author's code may have scored the notebook's stored predictions, or its training rows.
    const own = await standard(claim!);
    if (own.verdict === 'failed')
      return { ...own, summary: `${summary} But MUSE’s own check fails. ${own.summary}` };
    if (own.verdict === 'passed') return { ...own, ...passed };
    const doubt = `MUSE’s own check could not confirm it. ${own.summary}`;
    return { ...passed, doubts: [fact(doubt, { cellId })] };
  }
  const summary = `Your check gives ${both.recomputed}, not ${both.claimed}.`;
  const difference =
    replayed &&
    (await work.replayer.difference(
      replayed,
      cellId,
      origin.run,
      isNear(claim!, value, SOLVER_NOISE)
    ));
  return difference
    ? inconclusive(`${summary} ${difference}`, both)
    : { ...both, verdict: 'failed', summary };
}
