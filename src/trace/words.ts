const NUMBER = new Intl.NumberFormat('en-US', { maximumFractionDigits: 6 });

export const numeral = (number: number): string => NUMBER.format(number);

export function count(number: number, noun: string): string {
  return `${numeral(number)} ${noun}${number === 1 ? '' : 's'}`;
}

/** "a, b and c", with the items beyond `most` counted. */
export function list(items: readonly string[], most = 4): string {
  const shown = items.length > most ? items.slice(0, most - 1) : [...items];
  const last = items.length > most ? `${items.length - shown.length} more` : (shown.pop() ?? '');
  return shown.length > 0 ? `${shown.join(', ')} and ${last}` : last;
}
