import { list } from '../../trace/words';
import { escapeMarkdown } from '../markdown';
import type { Label } from './profile';

export { count } from '../../trace/words';

/** A column's name or a value, set off from the sentence around it. */
export function quote(value: Label): string {
  const text = typeof value === 'boolean' ? (value ? 'True' : 'False') : `${value}`;
  return `“${text.replace(/\s+/g, ' ')}”`;
}

export function joinWords(items: readonly string[]): string {
  return list(items, Infinity);
}

/** The first few names. The rest are not counted, since no cell shows that number. */
export function quoteAll(values: readonly Label[], most = 5): string {
  const shown = values.slice(0, most).map(quote);
  return joinWords(values.length > most ? [...shown, 'others'] : shown);
}

/** Three significant digits, or the whole number if that is more. */
export function amount(value: number): string {
  const digits =
    Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en-US', digits);
}

export function percent(share: number): string {
  if (share > 0 && share < 0.001) return `${amount(100 * share)}%`;
  return `${(100 * share).toLocaleString('en-US', { maximumFractionDigits: 1 })}%`;
}

// Sentences are written as plain text, and become Markdown only through the functions below.

export function bullets(items: readonly string[]): string {
  return items.map(item => `- ${escapeMarkdown(item)}`).join('\n');
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return '';
  const line = (cells: readonly string[]): string => `| ${cells.map(escapeMarkdown).join(' | ')} |`;
  return [line(header), `|${' --- |'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** Nothing, if there are no blocks to put under the heading. */
export function section(heading: string, ...blocks: string[]): string {
  const body = blocks.filter(Boolean);
  return body.length > 0 ? [`## ${heading}`, ...body].join('\n\n') : '';
}

export function reportText(title: string, summary: string, ...blocks: string[]): string {
  return `${[`# ${title}`, escapeMarkdown(summary), ...blocks.filter(Boolean)].join('\n\n')}\n`;
}
