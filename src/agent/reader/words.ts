import { list } from '../../trace/words';

export { count as counted } from '../../trace/words';

/** A name or a value as it is shown in a sentence. */
export function quoted(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return `"${line.length > 60 ? `${line.slice(0, 57)}...` : line}"`;
}

export function listed(texts: readonly string[]): string {
  return list(texts.map(quoted));
}
