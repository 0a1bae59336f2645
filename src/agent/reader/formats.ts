import { MuseError } from '../../trace/errors';
import { filled, kindOf } from './cells';
import type { Peek, TextFile } from './measures';
import { quoted } from './words';

export type Format = 'text' | 'xlsx' | 'parquet';

const EXPORT = 'Save its table as a CSV or xlsx file, and choose that.';
const UNPACK = 'Unpack it, and choose the data file inside.';

/** Files that are known by their first bytes, with what each is and what to do about it. */
const OTHERS: readonly (readonly [RegExp, string, string])[] = [
  [/^(?:\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*)/s, 'an image', EXPORT],
  [/^%PDF-/, 'a PDF document', EXPORT],
  [
    /^\xd0\xcf.\xe0\xa1\xb1/,
    'an old Excel (.xls) or Office file, or one with a password',
    'Open it, save it as an xlsx or CSV file without a password, and choose that.'
  ],
  [/^(?:7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar)/s, 'an archive', UNPACK],
  [/^SQLite format 3/, 'a database', EXPORT],
  [/^(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*(?:[[{"\]]|-?[\d.]+\s*,))/, 'a JSON file', EXPORT],
  [/^(?:\xef\xbb\xbf)?\s*<(?:[!?]|(?:html|head|body|table|div|meta)\b)/i, 'HTML or XML', EXPORT]
];

/** Text with two or four bytes to a character, which is full of zero bytes. */
export const WIDE = /^(?:\xff\xfe|\0*\xfe\xff|(?:[^\0]\0){8}|(?:\0[^\0]){8})/;

const LIBRARIES = { text: 'charset_normalizer', xlsx: 'openpyxl', parquet: 'pyarrow' };

export class NotATable extends MuseError {}

function notATable(path: string, what: string, next = EXPORT): MuseError {
  return new NotATable(`${quoted(path)} is ${what}, not a table that MUSE can read. ${next}`);
}

export function emptyFile(path: string, what = 'is empty'): MuseError {
  return new MuseError(`${quoted(path)} ${what}. Export the data again, or choose another file.`);
}

/** What a file is, going by its content: names mislead. Throws if it cannot be read here. */
export function formatOf(path: string, peek: Peek): Format {
  if (peek.start === '') throw emptyFile(path);
  const format = recognise(path, peek);
  if (peek.gzip && format !== 'text') throw notATable(path, 'an archive', UNPACK);
  const missing = ['pandas', LIBRARIES[format]].filter(name => peek.missing.includes(name));
  if (missing.length > 0) {
    throw new MuseError(
      `Reading ${quoted(path)} needs ${missing.join(' and ')}, which the notebook's Python lacks. ` +
        `Run "%pip install ${missing.join(' ')}" in a cell, and try again.`
    );
  }
  return format;
}

function recognise(path: string, { start, members }: Peek): Format {
  if (members.includes('xl/workbook.xml')) return 'xlsx';
  if (members.includes('[Content_Types].xml') || members.includes('mimetype')) {
    throw notATable(path, 'an office document other than an xlsx workbook');
  }
  if (members.length > 0) throw notATable(path, 'a zip archive', UNPACK);
  if (/^PAR1[^ -~\t\r\n]/.test(start)) return 'parquet';
  const other = OTHERS.find(([signature]) => signature.test(start));
  if (other) throw notATable(path, other[1], other[2]);
  const controls = [...start].filter(byte => byte < ' ' && !/\s/.test(byte)).length;
  if (controls > Math.max(8, start.length / 20) && !WIDE.test(start)) {
    throw notATable(path, 'a binary file');
  }
  return 'text';
}

/** Throws if decoded text is something other than delimited rows. */
export function expectTable(path: string, { head, delimiter }: TextFile): void {
  const rows = head.map(filled).filter(cells => cells.length > 0);
  const most = (test: (cells: string[]) => boolean, share = 0.5): boolean =>
    rows.filter(test).length > rows.length * share;
  const words = (cells: string[]): string[] => cells.join(' ').split(/\s+|::/);
  const numeric = (word: string): boolean => kindOf(word) === 'number';
  const first = rows[0] ?? [];
  const aligned = rows.every(cells => words(cells).length === words(first).length);
  const numbers = rows.length > 1 && rows.slice(1).every(cells => words(cells).some(numeric));
  if (!delimiter && words(first).length > 2 && aligned && numbers) {
    throw notATable(path, 'text with no comma, semicolon, tab or bar between its columns');
  }
  // A column of reviews is a table too, but it has a short name on top and no paragraphs.
  const wordy = most(cells => words(cells).length >= 4 * cells.length && !cells.some(numeric));
  const named = words(first).length <= 3 * first.length && !/^#|\.$/.test(first.join());
  const widths = new Set(head.filter(row => row.length > 0).map(row => row.length));
  const even = widths.size === 1 && rows.length > 0.8 * head.length;
  const sentence = /\.$/.test(first.join()) || (first.length === 1 && !named);
  if (wordy && (even ? sentence : !named || first.length === 1)) {
    throw notATable(path, 'running text', 'Choose a file with rows and columns, such as a CSV.');
  }
}
