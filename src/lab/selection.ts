import type { Selection } from '../trace/inquiry';

const MOST_SELECTED = 4000;
const MOST_AROUND = 400;
const BLOCKS = 'p, li, pre, div, dd, dt, h1, h2, h3, h4, h5, h6, caption';

export function elementOf(node: Node): Element {
  return node instanceof Element ? node : node.parentElement!;
}

/** A selection with the rest of its first and last lines. Space at its ends is not part of it. */
export function inItsLine(before: string, selected: string, after: string): Selection | undefined {
  const text = selected.trim();
  if (!text) return undefined;
  const start = selected.indexOf(text);
  return {
    text: text.slice(0, MOST_SELECTED),
    before: (before + selected.slice(0, start)).split('\n').at(-1)!.slice(-MOST_AROUND),
    after: (selected.slice(start + text.length) + after).split('\n')[0]!.slice(0, MOST_AROUND)
  };
}

/** The text as it reads, with a tab between table cells and a line break after a row or a block. */
function textOf(node: Node, preformatted: boolean): string {
  if (node instanceof Text) return preformatted ? node.data : node.data.replace(/\s+/g, ' ');
  const is = (selector: string): boolean => node instanceof Element && node.matches(selector);
  if (is('style, script, .jp-InternalAnchorLink')) return '';
  const text = [...node.childNodes].map(child => textOf(child, preformatted || is('pre'))).join('');
  if (is('td, th')) return node.nextSibling ? `${text}\t` : text;
  return is(`${BLOCKS}, tr, br`) && node.nextSibling ? `${text}\n` : text;
}

/** Columns are counted from the right, since the row labels on the left may span several rows. */
function headingOf(cell: HTMLTableCellElement): string {
  const fromRight = (row: HTMLTableRowElement): HTMLTableCellElement[] =>
    [...row.cells].flatMap(one => Array<HTMLTableCellElement>(one.colSpan).fill(one)).reverse();
  const position = fromRight(cell.closest('tr')!).indexOf(cell);
  return [...(cell.closest('table')!.tHead?.rows ?? [])]
    .flatMap(row => fromRight(row)[position]?.textContent.trim() || [])
    .join(' ');
}

/** What is selected in rendered text, with the rest of its line, paragraph or table row. */
export function selectionOf(range: Range): Selection | undefined {
  const first = elementOf(range.startContainer);
  const block = first.closest('tr') ?? first.closest(BLOCKS) ?? first;
  const [before, after] = [range.cloneRange(), range.cloneRange()];
  before.selectNodeContents(block);
  after.selectNodeContents(block);
  before.setEnd(range.startContainer, range.startOffset);
  // A start beyond its end leaves a range empty.
  after.setStart(range.endContainer, range.endOffset);
  const read = (part: Range): string =>
    textOf(part.cloneContents(), !!first.closest('pre')).replace(/ ?\t ?/g, '\t');
  const selection = inItsLine(read(before), read(range), read(after));
  const cell = first.closest('td');
  const column = cell && !selection?.text.includes('\t') && headingOf(cell);
  return selection && column ? { ...selection, column } : selection;
}
