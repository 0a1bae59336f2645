import { fact, factInFile } from '../../monitor/evidence';
import type { Subject } from '../../monitor/subject';
import type { Line } from '../../summary/card';
import { capitalise, quote, shorten } from '../../summary/words';
import type { Outcome } from '../../trace/inquiry';
import { basisOf } from '../basis';
import type { Bench } from '../bench';
import type { Claim } from '../claims/claim';
import { MEASURES, measuresIn } from '../claims/measures';
import { familiesIn, namesDummy } from '../claims/models';
import type { Origin } from '../claims/selection';
import { upstream } from './states';

/** What a check found, before it is tied to the notebook. */
export interface Finding extends Pick<
  Outcome,
  'verdict' | 'summary' | 'claimed' | 'recomputed' | 'score'
> {
  readonly doubts?: readonly Line[];
  readonly evidence?: readonly Line[];
  /** The cells that produced the number. */
  readonly cellIds?: readonly string[];
  readonly files?: readonly string[];
}

export const inconclusive = (summary: string, more: Partial<Finding> = {}): Finding => ({
  ...more,
  verdict: 'inconclusive',
  summary
});

const ROWS = {
  test: ' on the test rows',
  validation: ' on the validation rows',
  train: ' on the training rows',
  folds: ' in cross-validation',
  all: ''
};
const COUNTED = { ...ROWS, test: 'test rows', train: 'training rows', all: 'rows kept' };

/** What a number is said to be, without its value. */
export function subjectOf({
  kind,
  measure,
  rows,
  model,
  end,
  spread,
  row,
  column,
  around
}: Claim): string {
  if (kind === 'rows') return `the number of ${COUNTED[rows!]}`;
  if (kind === 'number') {
    const words = row === undefined ? around : [row, column].filter(Boolean).join(', ');
    return /\p{L}/u.test(words) ? `“${shorten(words.replace('#', '…'), 120)}”` : 'the result';
  }
  const label = measure ? MEASURES[measure].label : 'the score';
  const isOfClass =
    /^(precision|recall|f1-score|support)$/.test(column ?? '') && row !== 'accuracy';
  const named = [
    row,
    column,
    around.split(/[:#]/)[0],
    /[\w-]+ model\b/.exec(rows === 'folds' ? model : '')?.[0]
  ].find(
    words =>
      words && words.length < 30 && familiesIn(words).length > 0 && measuresIn(words).length === 0
  );
  const owner = isOfClass ? ` for ${quote(row!)}` : named ? ` of ${quote(named)}` : '';
  const whose = namesDummy(model) ? ' of the constant guess' : owner;
  const score = `${label}${whose}${rows ? ROWS[rows] : ''}`;
  if (kind === 'interval') return `the ${end ? 'high' : 'low'} end of the interval for ${score}`;
  return spread ? `the spread of ${score}` : score;
}

export function wordingOf(claim: Claim): string {
  const isSentence =
    claim.kind === 'number' && claim.row === undefined && /\p{L}/u.test(claim.around);
  if (isSentence)
    return shorten(
      claim.around.replace('#', () => claim.figure.text),
      200
    );
  return `${capitalise(subjectOf(claim))} is ${claim.figure.text}`;
}

/** Adds the warnings that a finding rests on, and what would make it stale. */
export async function outcomeOf(
  bench: Bench,
  subject: Subject,
  origin: Origin,
  claim: string,
  finding: Finding
): Promise<Outcome> {
  const { doubts = [], evidence = [], cellIds = [], files = [], ...rest } = finding;
  const producers = [...cellIds, ...(origin.printed ? [origin.cell!.id] : [])];
  const cells = upstream(subject, producers);
  const warned = bench
    .warnings()
    .filter(
      ({ severity, cellId, file }) =>
        severity === 'high' && !file && cells.some(({ id }) => id === cellId)
    )
    .map(({ message, dismissed, cellId, line }) =>
      fact(dismissed === undefined ? message : `${message} (You dismissed this warning.)`, {
        cellId,
        line
      })
    );
  const stated = origin.file
    ? factInFile(`The claim is in ${origin.file}.`, origin.file)
    : origin.cell && fact('The claim is in this cell.', { cellId: origin.cell.id });
  const own = origin.cell && !cells.some(({ id }) => id === origin.cell!.id) ? [origin.cell] : [];
  const inputs = subject.flow.fits.flatMap(({ x, place }) =>
    cells.some(({ id }) => id === place.caller.cellId)
      ? x.rows.parts.flatMap(({ source }) => source.path ?? [])
      : []
  );
  const paths = [
    ...(origin.file ? [origin.file] : []),
    ...files,
    ...inputs,
    ...(origin.run?.state.inputs ?? [])
  ];
  return {
    ...rest,
    claim,
    doubts: [...doubts, ...warned],
    evidence: [...evidence, ...(stated ? [stated] : [])],
    cellIds: [...new Set([...cellIds, ...(origin.cell ? [origin.cell.id] : [])])],
    basis: await basisOf(
      bench,
      [...cells, ...own],
      paths.filter(path => !path.includes('://'))
    )
  };
}
