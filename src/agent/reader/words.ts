/** A name or a value as it is shown in a sentence. */
export function quoted(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return `"${line.length > 60 ? `${line.slice(0, 57)}...` : line}"`;
}

export function listed(texts: readonly string[]): string {
  const shown = texts.slice(0, texts.length > 4 ? 3 : 4).map(quoted);
  if (shown.length < texts.length) shown.push(`${texts.length - shown.length} more`);
  return new Intl.ListFormat('en-GB').format(shown);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
