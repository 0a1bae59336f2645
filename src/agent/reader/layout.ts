import { filled, kindOf, textOf, type Kind } from './cells';
import type { Ends, Row } from './measures';

/** Where the table lies among a file's rows. */
export interface Layout {
  /** The number of the table's first row: its header, if it has one. */
  readonly top: number;
  readonly header?: Row;
  /** The row above the header, if it may name groups of columns. */
  readonly groups?: Row;
  /** The row below the header, if it holds units or descriptions. */
  readonly units?: Row;
  /** The data lies from `start` up to, but not including, `stop`. */
  readonly start: number;
  readonly stop: number;
  readonly width: number;
  /** Totals and notes below the data. */
  readonly footer: readonly Row[];
}

/** As a pattern that Python reads too. */
export const TOTAL_WORDS =
  '(?:grand |sub-?)?totals?(?: général| general| geral)?|totale|totaal|totalt|sum|(?:zwischen)?summe|summa|suma|gesamt(?:summe)?|(?:gesamt|teil)?ergebnis|razem|celkem|итого?|всего|合计|总计|小计|合計|小計|합계|소계';
const TOTAL = new RegExp(`^(?:${TOTAL_WORDS}|average|mean)\\s*:?$`, 'i');
const NOTE =
  /^(?:[*©#†\p{Cc}]|```|\(?\d+ (?:rows?|records?)\b|(?:sources?|notes?|quelle|fuente)\s*:)/iu;

/** The rows near the top, and what the later of them say about each column. */
class Head {
  readonly rows: (readonly [number, Row])[];
  /** How many cells a data row usually fills, and how many it has. */
  readonly fill: number;
  readonly length: number;
  /** For each column, whether it holds numbers or dates. */
  readonly kinds: (Kind | undefined)[];
  private readonly body: Row[];

  constructor(head: readonly Row[]) {
    this.rows = [...head.entries()].filter(([, row]) => filled(row).length > 0);
    const fullest = upperMedian(this.rows.map(([, row]) => filled(row).length));
    const wide = this.rows.map(([, row]) => row).filter(row => filled(row).length > fullest / 2);
    this.body = wide.slice(Math.floor(wide.length / 2));
    this.fill = upperMedian(this.body.map(row => filled(row).length));
    this.length = upperMedian(this.body.map(row => row.length));
    this.kinds = Array.from({ length: this.length }, (_, at) => {
      const kinds = this.body.map(row => kindOf(row[at])).filter(kind => kind !== 'missing');
      const holds = (kind: Kind): boolean =>
        kinds.filter(other => other === kind).length > kinds.length / 2;
      return (['number', 'date'] as const).find(holds);
    });
  }

  /** The cells of a row that stand in columns of numbers or dates, and whether each fits there. */
  private typed(row: Row): { text: string; fits: boolean }[] {
    return this.kinds.flatMap((kind, at) => {
      const found = kindOf(row[at]);
      return kind && found !== 'missing' ? [{ text: textOf(row[at]), fits: found === kind }] : [];
    });
  }

  isLabels(row: Row): boolean {
    return this.typed(row).every(cell => !cell.fits);
  }

  isData(row: Row): boolean {
    const cells = this.typed(row);
    const named = cells.some(cell => !cell.fits && /\p{L}/u.test(cell.text));
    return cells.some(cell => cell.fits) && !named && !this.isSeries(row);
  }

  /** Columns may be named 0, 1, 2, or by years or dates above values that are none. */
  private isSeries(row: Row): boolean {
    const isYear = (text: string): boolean => /^(?:19|20)\d\d$/.test(text);
    const texts = this.typed(row).map(cell => cell.text);
    const others = this.body.filter(other => other !== row);
    const yearly = (other: Row): boolean => this.typed(other).every(cell => isYear(cell.text));
    return (
      (texts.length > 1 && yearly(row) && !others.some(yearly)) ||
      (row.length > 2 && filled(row).every((text, at) => text === `${at}`)) ||
      this.typed(row).filter(cell => !cell.fits && kindOf(cell.text) === 'date').length > 1
    );
  }

  /** Whether the lower row names the columns that the upper one leaves blank, as under a merged cell. */
  completes(upper: Row, lower: Row): boolean {
    const used = (at: number): boolean => this.body.some(row => textOf(row[at]) !== '');
    const gaps = [...this.kinds.keys()].filter(
      at => at > 0 && textOf(upper[at]) === '' && used(at)
    );
    const named = gaps.length > 0 && gaps.every(at => textOf(lower[at]) !== '');
    const labels = this.typed(lower).length > 0 && this.isLabels(lower);
    // Names may be years, or the columns may all hold text, where the two rows share no other one.
    const apart = lower.every(
      (cell, at) => !textOf(cell) || !textOf(upper[at]) || gaps.includes(at + 1)
    );
    const leads = !textOf(lower[0]) && !!textOf(upper[0]) && this.body.every(row => textOf(row[0]));
    return named && !this.isData(upper) && (labels || (apart && leads));
  }

  isUnits(row: Row): boolean {
    const texts = this.typed(row).map(cell => cell.text);
    if (texts.length === 0 || !this.isLabels(row) || texts.some(text => /^[\d?.]/.test(text))) {
      return false;
    }
    const alone = row.every((cell, at) => this.kinds[at] || /^-?$/.test(textOf(cell)));
    const bracketed = filled(row).every(text => /^[[(].*[\])]$/.test(text));
    const once = this.rows.filter(([, other]) => other !== row && this.isLabels(other)).length <= 3;
    return once && (bracketed || (alone && row.length > 1) || new Set(texts).size > 2);
  }
}

function upperMedian(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}

/** The position among `head.rows` of the table's first row. */
function findTop(head: Head): number {
  const fills = head.rows.map(([, row]) => filled(row).slice(0, head.length).length);
  const afterGap = (at: number): boolean => head.rows[at]![0] > head.rows[at - 1]![0] + 1;
  let top = fills.findIndex(fill => fill > head.fill / 2);
  // Export details and names of column groups can be nearly as wide as the header below them.
  for (let at = top + 1; at < Math.min(fills.length - 1, top + 30); at++) {
    const above = Math.max(...fills.slice(0, at));
    const row = head.rows[at]![1];
    const typed = head.kinds.some(Boolean);
    const wider = fills[at]! > above && (typed || above <= 2 || afterGap(at));
    const apart = typed && afterGap(at) && above <= 2 && fills[at]! >= above;
    const named = head.kinds.every((kind, column) => !kind || kindOf(row[column]) === 'word');
    if ((wider || apart) && named && !head.isUnits(row)) top = at;
    else if (wider && named && fills[at]! >= head.fill && above < head.fill) top = at;
  }
  // A header may name few of its columns. A title would start in the first.
  const above = head.rows[top - 1]?.[1];
  const sparse = above && !afterGap(top) && filled(above.slice(1)).length > 0;
  return sparse && head.isData(head.rows[top]![1]) && head.isLabels(above) ? top - 1 : top;
}

/** How many of the last rows are totals or notes. */
function footerLength(head: Head, tail: Ends['tail']): number {
  const first = Math.min(...tail.map(([, row]) => row.findIndex(cell => textOf(cell) !== '')));
  const isTotal = (row: Row): boolean => {
    const [label = '', ...values] = filled(row);
    const same = [...head.rows, ...tail].filter(([, other]) => filled(other)[0] === label);
    const once = new Set(same.map(([number]) => number)).size === 1;
    const sums =
      (values.length > 0 || head.fill > 2) && values.every(value => /\d|^-$/.test(value));
    return TOTAL.test(label) && once && sums;
  };
  const isShort = (row: Row): boolean =>
    filled(row).length <= Math.min(2, head.fill / 2) && kindOf(row[first]) === 'word';
  const isNote = (row: Row): boolean => {
    const text = textOf(row[first]);
    const prose = text.split(' ').length > (head.kinds[first] ? 1 : 4) && row.length < head.length;
    return (
      isShort(row) && (NOTE.test(text) || prose || (!!head.kinds[first] && text.includes(' ')))
    );
  };
  let length = 0;
  for (let at = tail.length - 1; at > 0; at--) {
    const [number, row] = tail[at]!;
    const apart = isShort(row) && number > tail[at - 1]![0] + 1;
    const next = length === tail.length - 1 - at;
    if (apart || ((isTotal(row) || isNote(row)) && (next || isTotal(row)))) {
      length = tail.length - at;
    } else if (!isShort(row)) break;
  }
  return length;
}

/** Undefined if no row holds anything. */
export function findLayout(ends: Ends): Layout | undefined {
  const head = new Head(ends.head);
  if (head.rows.length === 0) return undefined;
  let [top, first] = head.rows[findTop(head)]!;
  const next = ends.head[top + 1];
  if (next && head.completes(first, next)) [top, first] = [top + 1, next];
  const header = head.isData(first) ? undefined : first;
  const below = ends.head[top + 1];
  const units = header && below && head.isUnits(below) ? below : undefined;
  const start = top + (header ? 1 : 0) + (units ? 1 : 0);
  const tail = ends.tail.filter(([number]) => number >= start);
  const kept = tail.length - footerLength(head, tail);
  const above = ends.head[top - 1];
  return {
    top,
    header,
    groups: header && above && filled(above.slice(1)).length > 0 ? above : undefined,
    units,
    start,
    stop: (tail[kept - 1]?.[0] ?? start - 1) + 1,
    width: header?.length ?? head.length,
    footer: tail.slice(kept).map(([, row]) => row)
  };
}

/** How many columns the table on a sheet has, going by its first rows. 0 if it holds none. */
export function tableWidth(rows: readonly Row[]): number {
  const head = new Head(rows);
  return head.rows.filter(([, row]) => filled(row).length >= head.fill).length > 1 ? head.fill : 0;
}
