import { literal } from '../../agent/python';
import type { Expression, Span } from '../../dataflow/ast';
import type { Fault } from '../../monitor/rule';
import { codeOf, type Node } from '../../monitor/rules/walk';
import type { CodeCell, Subject } from '../../monitor/subject';
import type { Warning } from '../../monitor/warning';

/** Replaces a stretch of a cell's source. All else stays as the user wrote it. */
export interface Patch extends Pick<Span, 'start' | 'end'> {
  readonly cell: CodeCell;
  readonly text: string;
}

/** A repair, before it is checked. `title` and `detail` are in plain words. */
export interface Rewrite {
  readonly title: string;
  readonly detail: string;
  readonly patches: readonly Patch[];
}

export interface Case<K extends Fault['kind']> {
  readonly subject: Subject;
  readonly warning: Warning;
  readonly fault: Fault & { kind: K };
}

/** The code's shape allows no safe rewrite. */
export class Unsafe extends Error {}

export function refuse(): never {
  throw new Unsafe();
}

/** The work's result, or undefined if it refuses. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unsafe) return undefined;
    throw error;
  }
}

export const replace = (cell: CodeCell, { start, end }: Node, text: string): Patch => ({
  cell,
  start,
  end,
  text
});

export const insert = (cell: CodeCell, at: number, text: string): Patch => ({
  cell,
  start: at,
  end: at,
  text
});

/** Text as Python, in the quotes that the cell mostly uses. */
export function quoted({ source }: CodeCell, text: string): string {
  const code = literal(text);
  const isSingle = source.split("'").length > source.split('"').length;
  return isSingle && !/['\\]/.test(code) ? `'${code.slice(1, -1)}'` : code;
}

export const quotedList = (cell: CodeCell, texts: readonly string[]): string =>
  `[${texts.map(text => quoted(cell, text)).join(', ')}]`;

/** What shares a node's first line before it, and its last line after it. */
function margins({ source }: CodeCell, { start, end }: Node): [string, string] {
  const before = source.slice(0, start);
  return [before.slice(before.lastIndexOf('\n') + 1), /.*/.exec(source.slice(end))![0]];
}

/** The same for a statement, which must have its lines to itself, but for a comment. */
function ownLines(cell: CodeCell, statement: Node): [string, string] {
  const [indent, rest] = margins(cell, statement);
  return /\S/.test(indent) || !/^\s*;?\s*(#.*)?$/.test(rest) ? refuse() : [indent, rest];
}

export function linesBefore(cell: CodeCell, statement: Node, lines: readonly string[]): Patch {
  const [indent] = margins(cell, statement);
  if (/\S/.test(indent)) refuse();
  // The comment above a statement stays with it.
  const above = cell.source.slice(0, statement.start - indent.length);
  const at = above.replace(/(?<=^|\n)(?:[ \t]*#.*\n)+$/, '').length;
  return insert(cell, at, lines.map(line => `${indent}${line}\n`).join(''));
}

export function linesAfter(cell: CodeCell, statement: Node, lines: readonly string[]): Patch {
  const [indent, rest] = ownLines(cell, statement);
  return insert(
    cell,
    statement.end + rest.length,
    lines.map(line => `\n${indent}${line}`).join('')
  );
}

/** Removes a node and what follows it up to `end`, and its line if that leaves it blank. */
function removal(cell: CodeCell, node: Node, end: number): Patch {
  const [indent, rest] = margins(cell, { ...node, end });
  if (/\S/.test(indent + rest)) return { cell, start: node.start, end, text: '' };
  const lineEnd = Math.min(cell.source.length, end + rest.length + 1);
  return { cell, start: node.start - indent.length, end: lineEnd, text: '' };
}

export function removeStatement(cell: CodeCell, statement: Node): Patch {
  const [, rest] = ownLines(cell, statement);
  return removal(cell, statement, statement.end + rest.replace(/#.*/, '').length);
}

export function commentOut(cell: CodeCell, statement: Node): Patch {
  ownLines(cell, statement);
  return replace(cell, statement, codeOf(cell.module, statement).replace(/^/gm, '# '));
}

/** Takes items out of a list, each with its comma. */
export function removeItems(
  cell: CodeCell,
  items: readonly Expression[],
  isGone: (item: Expression) => boolean
): Patch[] {
  const { source } = cell;
  const lastKept = items.findLastIndex(item => !isGone(item));
  const [kept, last] = [items[lastKept], items.at(-1)];
  // Items at the end of a line take the comma before them, which leaves none dangling.
  const isTail = kept && kept !== last && !source.slice(kept.end, last!.end).includes('\n');
  const others = (isTail ? items.slice(0, lastKept) : items).filter(isGone);
  return [
    ...others.map(item =>
      removal(cell, item, item.end + /^(?: *,)? */.exec(source.slice(item.end))![0].length)
    ),
    ...(isTail ? [{ cell, start: kept.end, end: last!.end, text: '' }] : [])
  ];
}

/** Each patched cell's new source. Two ways to the same patch make it once. */
export function patched(patches: readonly Patch[]): Map<CodeCell, string> {
  const sources = new Map<CodeCell, string>();
  let last: Patch | undefined;
  const backwards = patches.toSorted(
    (a, b) => a.cell.id.localeCompare(b.cell.id) || b.start - a.start || b.end - a.end
  );
  for (const patch of backwards) {
    const { cell, start, end, text } = patch;
    if (last?.cell === cell) {
      if (last.start === start && last.end === end && last.text === text) continue;
      if (end > last.start) refuse();
    }
    const source = sources.get(cell) ?? cell.source;
    sources.set(cell, source.slice(0, start) + text + source.slice(end));
    last = patch;
  }
  // Removing a cell's last line leaves the break before it.
  for (const [cell, source] of sources)
    if (/\S$/.test(cell.source)) sources.set(cell, source.trimEnd());
  return sources;
}
