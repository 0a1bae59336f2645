import { argument, type Operation } from './operations';
import { textOf } from './values';

export interface FileAccess {
  readonly access: 'reads' | 'writes';
  /** As the code gives it, if it can be known without running the code. It may be a URL. */
  readonly path?: string;
}

const PATH_KEYWORDS = (
  'filepath_or_buffer path_or_buf path io excel_writer source file fname filename filepath f fp ' +
  'uri file_name'
).split(' ');

/** The path is the argument at `at`, or the object itself. Patterns match the full name. */
const ACCESSORS: readonly [name: RegExp, access: FileAccess['access'], at: number | 'subject'][] = [
  [/\.read_(text|bytes)$/, 'reads', 'subject'],
  [/\.write_(text|bytes)$/, 'writes', 'subject'],
  [/\.(read|scan)_(?!sql|gbq|clipboard|database)\w+$/, 'reads', 0],
  [/^(numpy|joblib|torch)\.load$|\.(loadtxt|genfromtxt|loadmat|imread|load_model)$/, 'reads', 0],
  [/^(pandas\.ExcelFile|PIL\.Image\.open|openpyxl\.load_workbook)$/, 'reads', 0],
  [/\.(to|write|sink)_(csv|parquet|excel|pickle|feather|hdf|stata|json|html|image)$/, 'writes', 0],
  [/\.(savefig|save_model|save_weights|savetxt|savez|imsave|imwrite|ExcelWriter)$/, 'writes', 0],
  [/^(joblib\.dump|torch\.save)$/, 'writes', 1],
  [/\.save$/, 'writes', 0]
];

/** The file that an operation reads or writes, if it does. */
export function fileAccess(operation: Operation): FileAccess | undefined {
  if (operation.kind !== 'call') return undefined;
  const { name, imported, subject } = operation;
  const builtin = imported ? /^(io|gzip|codecs|bz2)\.open$/.test(imported) : !subject;
  if (name === 'open' && (builtin || textOf(subject) !== undefined)) {
    const mode = argument(operation, builtin ? 1 : 0, 'mode');
    if (mode && textOf(mode) === undefined) return undefined;
    const path = textOf(builtin ? argument(operation, 0, ...PATH_KEYWORDS) : subject);
    return { access: /[wax]/.test(textOf(mode) ?? '') ? 'writes' : 'reads', path };
  }
  // A bare name that nothing imported is the notebook's own, and may do anything.
  if (!imported && !subject) return undefined;
  const [, access, at] = ACCESSORS.find(([pattern]) => pattern.test(imported ?? `.${name}`)) ?? [];
  if (!access) return undefined;
  const path = at === 'subject' ? subject : argument(operation, at, ...PATH_KEYWORDS);
  // Without a path, `to_csv` returns text.
  return path && { access, path: textOf(path) };
}
