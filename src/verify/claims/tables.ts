import type { Figure } from '../../summary/numbers';
import { figures } from '../../summary/numbers';
import {
  type Claim,
  marked,
  NARROWED,
  QUALIFIED,
  rowsIn,
  rowsOfTitle,
  type Said,
  SPREAD
} from './claim';
import { measuresIn, PHRASES } from './measures';

/**
 * What labels say of a number, such as a table's headings. Each is taken from the first label that
 * has it, so the nearest come first. `heading` is a title further off, which cannot name a measure.
 */
export function saidBy(labels: readonly string[], around: string, heading = ''): Said {
  const own = labels.join(' | ').replaceAll('_', ' ');
  const measure =
    PHRASES.find(([phrase]) => phrase.test(around))?.[1] ??
    labels.map(label => measuresIn(label).at(-1)?.id).find(Boolean);
  const rows = labels.map(label => rowsIn(label)).find(Boolean) ?? rowsOfTitle(heading);
  const spread = SPREAD.test(own);
  const isScore = measure !== undefined || /\bscores?\b/i.test(own) || rows === 'folds';
  const rest = measuresIn(own).reduceRight(
    (text, { start, end }) => text.slice(0, start) + text.slice(end),
    own
  );
  return {
    kind: isScore ? 'score' : 'number',
    measure,
    rows: spread ? (rows ?? 'folds') : rows,
    model: own,
    hint: heading,
    spread,
    qualified: QUALIFIED.test(rest),
    narrowed: NARROWED.exec(rest)?.[0]
  };
}

/** The numbers in one row of a table, whose cells are shown with tabs between them. */
export function claimsOfRow(
  cells: readonly string[],
  header: readonly string[],
  line: number,
  heading = ''
): Claim[] {
  const shown = cells.join('\t');
  const isValue = (cell: string): boolean =>
    /^[^\p{L}]*\d/u.test(cell) && !/\p{L}{3}.*\p{L}{3}.*\p{L}{3}/u.test(cell);
  const label = cells.filter((cell, at) => at === 0 || !isValue(cell)).join(' ');
  return cells.flatMap((cell, at) => {
    if (at === 0 || !isValue(cell)) return [];
    const start = cells.slice(0, at).join('\t').length + 1;
    const column = header.at(at - cells.length) ?? '';
    return figures(cell).map((own, nth): Claim => {
      const figure: Figure = { ...own, index: start + own.index };
      const lead = cell.slice(0, own.index);
      const said = saidBy([lead, column, label], `${label} #`, heading);
      // "Standard deviation between folds" beside "Mean R²" shows what the whole table is about.
      const table = saidBy(header, '');
      const isOfFolds = !said.rows && /^mean\b/i.test(column) && table.spread;
      const isRange = /interval|\bci\b/i.test(`${column} ${label}`) || (nth > 0 && !said.spread);
      return {
        ...said,
        ...(isOfFolds && { rows: 'folds' }),
        ...(said.spread && { measure: said.measure ?? table.measure }),
        ...(isRange && { kind: 'number', measure: undefined }),
        figure,
        around: marked(shown, figure),
        // A frame's row numbers lead to a row, but do not name a model.
        row: said.kind === 'number' ? cells[0] : label.replace(/^\d+ (?=.)/, ''),
        column,
        line,
        offset: figure.index
      };
    });
  });
}
