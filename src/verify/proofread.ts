import { shorten } from '../summary/words';
import type { Metrics } from '../trace/events';
import type { RunState } from '../trace/state';
import { wordingOf } from './checks/outcome';
import { agrees, type Claim } from './claims/claim';
import { forecastFigureOf } from './claims/forecast';
import { measuresIn } from './claims/measures';
import { familiesIn, namesDummy } from './claims/models';
import { readProse } from './claims/prose';
import { identifiersOf, keyOf, statementOf } from './claims/statements';
import { type Unread, unreadIn } from './claims/unread';

const MOST = 12;

/** The run's own record of the test score that a claim is read as, if it has one. */
function recorded({ kind, rows, model, measure }: Claim, metrics?: Metrics): number | undefined {
  if (!metrics || kind !== 'score' || (rows ?? 'test') !== 'test') return undefined;
  const isGuess = namesDummy(model);
  if (!isGuess && familiesIn(model).length > 0) return undefined;
  const scores = Object.entries(isGuess ? metrics.dummy : metrics.test);
  return scores.find(([name]) => measuresIn(name)[0]?.id === measure)?.[1] ?? undefined;
}

function isStated(claim: Unread, columns: readonly string[]): boolean {
  if (!claim.judges && forecastFigureOf(claim)) return true;
  const statement = !claim.judges && statementOf(claim);
  if (!statement || !statement.complete) return false;
  const names = statement.statistic === 'distinct' && identifiersOf(statement.column!);
  return !names || columns.some(column => names.includes(keyOf(column)));
}

/**
 * The headline numbers of a final report that could not pass, each with the reason. It runs no
 * code, so an empty list is no verdict.
 */
export function uncheckableIn(report: string, { metrics, framing }: RunState): string[] {
  const reading = readProse(report);
  const line = ({ figure, around }: Claim, reason: string): string => {
    const [lead = '', tail = ''] = around.replaceAll('\t', ' | ').split('#');
    return `${figure.text} in "${lead.slice(-80)}${figure.text}${shorten(`.${tail}`, 40).slice(1)}": ${reason}`;
  };
  const misread = reading.claims.flatMap(claim => {
    if (claim.kind === 'score' && claim.narrowed)
      return line(claim, `with "${claim.narrowed}" it is not the plain score.`);
    const value = recorded(claim, metrics);
    return value === undefined || agrees(claim, value)
      ? []
      : line(claim, `it reads as "${wordingOf(claim)}", but baseline_metrics.json has ${value}.`);
  });
  const unread = unreadIn(reading)
    .filter(claim => !isStated(claim, framing?.columns ?? []))
    .map(claim => line(claim, 'the words do not tell MUSE how to work it out.'));
  const hasScore = reading.claims.some(({ kind }) => kind === 'score');
  return [
    ...(hasScore ? [] : ['It gives no score under a known name.']),
    ...misread,
    ...unread
  ].slice(0, MOST);
}
