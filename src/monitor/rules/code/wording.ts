import type { Cell } from '../../../workspace/notebook';
import type { Subject } from '../../subject';
import { remembered } from '../walk';

export const linesOf = remembered(({ source }: { source: string }) => source.split('\n'));

const places = remembered(
  (subject: Subject) => new Map(subject.cells.map((cell, index) => [cell.id, index]))
);

function proseAt(subject: Subject, cell: Cell, offset: number): string {
  const other = subject.cells[places(subject).get(cell.id)! + offset];
  return other?.type === 'markdown' ? other.source : '';
}

export const proseBefore = (subject: Subject, cell: Cell): string => proseAt(subject, cell, -1);

/** The Markdown directly before and after a cell. */
export const proseAround = (subject: Subject, cell: Cell): string =>
  `${proseBefore(subject, cell)}\n${proseAt(subject, cell, 1)}`;

/** The comments on these lines of a cell, and in the block of comments above them. */
export function commentsAt(cell: Cell, first: number, last = first): string {
  const lines = linesOf(cell);
  let from = first - 1;
  while (/^\s*#/.test(lines[from - 1] ?? '')) from--;
  return lines
    .slice(from, last)
    .map(line => /(?:^|\s)#(?!\s*muse:)(.*)/.exec(line)?.[1] ?? '')
    .join(' ');
}

export const wordsOf = (text: string): string[] =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu)
    ?.map(word => word.replace(/(?<=...)s$/, '')) ?? [];

/** The sentences that name one of these columns or groups, as “no customer” or “customer ids” names CustomerID. */
export function sentencesAbout(text: string, labels: readonly string[]): string[] {
  const names = labels
    .map(label => wordsOf(label).join(' '))
    .filter(name => name !== '')
    .map(name => ` ${name.replace(/ (id|no|number|code)$/, '')} `);
  return text.split(/[.!?]\s|\n/).filter(sentence => {
    const words = ` ${wordsOf(sentence).join(' ')} `;
    return names.some(name => words.includes(name));
  });
}
