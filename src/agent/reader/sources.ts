import { MuseError } from '../../trace/errors';
import { literal } from '../python';
import { filled, textOf } from './cells';
import { planDates } from './dates';
import { call, Draft, suffixed, type Ask } from './draft';
import { candidateEncodings, encodingName } from './encodings';
import { emptyFile, expectTable, WIDE } from './formats';
import { planGrid } from './grid';
import { tableWidth, TOTAL_WORDS } from './layout';
import type {
  Census,
  Ends,
  Lines,
  LoadedSheet,
  ParquetFile,
  Peek,
  Sheet,
  TextFile
} from './measures';
import { planNumbers } from './numbers';
import { expectColumns } from './size';
import { planMissing, planTexts } from './texts';
import { listed, quoted } from './words';

export interface Source {
  readonly path: string;
  readonly peek: Peek;
  /** The encoding that the user named. */
  readonly encoding?: string;
  readonly ask: Ask;
  /** Calls a function of the kernel's helper on this file. */
  measure<T>(name: string, args?: object): Promise<T>;
}

/** Plans the read of an opened file: from all its rows, or from a sample if it is large. */
type Planner = (whole: boolean) => Promise<Draft>;

const DELIMITERS: Record<string, string> = { ';': 'semicolons', '|': 'vertical bars' };
/** pandas takes a file's compression from these endings. */
const PACKED = /\.(?:gz|bz2|zip|xz|zst|tar)$/i;

async function planTable(
  { measure }: Source,
  draft: Draft,
  ends: Ends,
  whole: boolean,
  delimiter?: string
): Promise<Draft> {
  expectColumns(draft.path, Math.max(...ends.head.map(row => row.length)));
  const columns = await planGrid(draft, ends, {
    census: ({ start, stop, width, header = [] }, skip) =>
      measure('census', { start, stop, width, header, skip, whole }),
    totals: ({ start, stop, header = [] }) =>
      measure('totals', { start, stop, header, words: TOTAL_WORDS })
  });
  planMissing(draft, columns);
  const cells = ends.tail.at(-1)![0] * columns.length;
  planNumbers(draft, planTexts(draft, planDates(draft, columns), cells), delimiter);
  return draft;
}

function planDelimiter(draft: Draft, { head, delimiter, spaced }: Lines): void {
  // A single column is read with a delimiter that its values do not hold.
  const mark = delimiter ?? (head.some(row => textOf(row[0]).includes(',')) ? '\t' : ',');
  if (mark !== ',') draft.options.set('sep', literal(mark));
  if (DELIMITERS[mark]) draft.decisions.push(`The values are separated by ${DELIMITERS[mark]}.`);
  if (spaced) draft.options.set('skipinitialspace', 'True');
}

/** As when a CSV file is opened with the wrong separator, and saved again. */
function isUnsplit({ head }: Ends): boolean {
  const rows = head.map(filled).filter(cells => cells.length > 0);
  const holds = (mark: string): boolean =>
    rows.every(([line, more]) => !more && line!.split(mark).length > 2);
  return rows.length > 0 && [',', ';', '\t'].some(holds);
}

/** Reads the first column of what `begin` reads as the lines of a CSV file. */
async function openUnsplit(source: Source, begin: () => Draft): Promise<Planner> {
  const { path, ask } = source;
  const lines = await source.measure<Lines | null>('split');
  if (!lines) {
    throw new MuseError(
      `${quoted(path)} has whole rows in one cell, and values outside its first column. Use the ` +
        'original file, or split the cells with Text to Columns.'
    );
  }
  return whole => {
    const cells = begin();
    cells.options.set('header', 'None').set('names', '["line"]').set('usecols', '[0]');
    cells.options.set('dtype', 'str').set('na_filter', 'False');
    if (cells.reader === 'read_csv') cells.options.set('skip_blank_lines', 'False');
    const draft = new Draft('read_csv', path, false, ask);
    const text = suffixed(cells.read(), '["line"].str.cat(sep="\\n")');
    draft.style.encoding = cells.style.encoding;
    draft.source = call('pd.io.common.StringIO', text);
    draft.decisions.push(...cells.decisions, 'Each row is in one cell, and is split into columns.');
    planDelimiter(draft, lines);
    return planTable(source, draft, lines, whole, lines.delimiter ?? undefined);
  };
}

export async function openText(source: Source): Promise<Planner> {
  const { path, peek, ask } = source;
  const { locale } = new Intl.DateTimeFormat().resolvedOptions();
  const encodings = source.encoding ? [source.encoding] : candidateEncodings(locale);
  const file = await source.measure<TextFile | null>('load_text', { encodings });
  // UTF-16 without a byte-order mark is also valid UTF-8.
  if (!file || (!source.encoding && !file.bom && WIDE.test(peek.start))) {
    throw new MuseError(
      `${quoted(path)} is not text in the encoding ` +
        `${source.encoding ?? `UTF-8 or ${encodings.at(-1)}`}. Save it as "CSV UTF-8", or name ` +
        'its encoding (--encoding on the command line).'
    );
  }
  const begin = (): Draft => {
    const draft = new Draft('read_csv', path, false, ask);
    planDelimiter(draft, file);
    if (file.returns) draft.options.set('lineterminator', literal('\r'));
    if (peek.gzip ? !/\.gz$/i.test(path) : PACKED.test(path)) {
      draft.options.set('compression', literal(peek.gzip ? 'gzip' : null));
    }
    planEncoding(draft, file, source.encoding !== undefined);
    return draft;
  };
  if (isUnsplit(file)) return openUnsplit(source, begin);
  expectTable(path, file);
  return whole => planTable(source, begin(), file, whole, file.delimiter ?? undefined);
}

function planEncoding(draft: Draft, { encoding, bom, accented }: TextFile, named: boolean): void {
  if (encoding === 'utf_8') {
    if (bom) draft.options.set('encoding', '"utf-8-sig"');
    return;
  }
  draft.style.encoding = encoding.replaceAll('_', '-');
  draft.options.set('encoding', literal(draft.style.encoding));
  const check =
    accented && !bom && !named
      ? ` If ${quoted(accented)} looks wrong, save the file as "CSV UTF-8" and start again.`
      : '';
  draft.decisions.push(`The text is read as ${encodingName(encoding)}.${check}`);
}

export async function openSheet(source: Source): Promise<Planner> {
  const { path, ask } = source;
  const sheets = (await source.measure<Sheet[]>('sheets')).filter(({ head }) =>
    head.some(row => filled(row).length > 0)
  );
  if (sheets.length === 0) throw emptyFile(path);
  // A sheet of notes has one column, so it counts only where no sheet has more.
  const widths = sheets.map(({ head }) => Math.min(tableWidth(head), 2));
  const tables = sheets.filter((_, at) => widths[at] === Math.max(...widths));
  const name =
    tables.length === 1
      ? tables[0]!.name
      : ask(
          'sheet',
          `${quoted(path)} has tables on the sheets ${listed(tables.map(({ name }) => name))}. ` +
            'Which one holds the data?',
          sheets.map(({ name }) => [name, name])
        );
  const ends = await source.measure<LoadedSheet>('load_sheet', { name });

  const begin = (): Draft => {
    const draft = new Draft('read_excel', path, false, ask);
    if (sheets.length > 1 || !ends.first) draft.options.set('sheet_name', literal(name));
    if (sheets.length > 1) {
      const others = sheets.map(sheet => sheet.name).filter(other => other !== name);
      draft.decisions.push(`Read the sheet ${quoted(name)}, and not ${listed(others)}.`);
    }
    return draft;
  };
  if (isUnsplit(ends)) return openUnsplit(source, begin);
  return whole => planTable(source, begin(), ends, whole);
}

/** A Parquet file has types of its own, so only its index, names and dates may need work. */
export function openParquet({ path, ask, measure }: Source): Planner {
  return async whole => {
    const file = await measure<ParquetFile>('load_parquet', { whole });
    if (file.rows === 0) throw emptyFile(path, 'has a header but no rows of data');
    expectColumns(path, file.names.length);
    const range = { start: 0, stop: file.rows, width: file.text.length, header: [], skip: [] };
    const census = await measure<Census>('census', { ...range, whole });
    const draft = new Draft('read_parquet', path, census.sampled, ask);
    if (file.index !== 'counts') {
      draft.methods.push(`.reset_index(${file.index === 'named' ? '' : 'drop=True'})`);
    }
    const names = file.names.map(textOf);
    if (new Set(names).size < names.length) {
      throw new MuseError(
        `${quoted(path)} has two columns of one name. Rename one, and try again.`
      );
    }
    if (names.some((name, at) => name !== file.names[at])) {
      draft.methods.push('.rename(columns=lambda name: str(name).strip())');
    }
    for (const [name, type] of Object.entries(file.types)) {
      if (type.startsWith('date')) draft.types.set(name.trim(), '"datetime64[us]"');
      if (type.startsWith('decimal')) draft.types.set(name.trim(), 'float');
    }
    planDates(
      draft,
      census.columns.map((column, at) => ({
        ...column,
        name: file.text[at]!.trim(),
        key: file.text[at]!
      }))
    );
    return draft;
  };
}
