import { list } from '../trace/words';

export { count, list, numeral } from '../trace/words';

/** Text on one line, cut to a length. */
export function shorten(text: string, length: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  if (line.length <= length) return line;
  return `${line.slice(0, length - 1).replace(/(?: \S{0,12}|[\ud800-\udbff])$/, '')}…`;
}

export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const quote = (name: string): string => `“${shorten(name, 40)}”`;

/** The last part of a path or URL, without a query, which may hold a key. */
export function fileName(path: string): string {
  const parts = path.replace(/\?.*/s, '').split(/[\\/]/);
  return shorten(parts.findLast(Boolean) ?? path, 60);
}

/**
 * Something that code does, in the present tense, so that it never says that the code ran. In the
 * wording, `[a *|b]` reads "a" and the things if there are any, else "b". `(s)` is their plural.
 */
export interface Phrase {
  readonly wording: string;
  readonly things: readonly string[];
}

export function say({ wording, things }: Phrase, most?: number): string {
  return wording
    .replace('(s)', things.length === 1 ? '' : 's')
    .replace(/\[(.*?)(?:\|(.*?))?\]/, (_, named: string, bare = '') =>
      things.length > 0 ? named.replace('*', () => list(things, most)) : bare
    );
}
