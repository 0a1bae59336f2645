import driver from '../../python_kernel_helpers/new_rows.py';
import cases from '../../python_kernel_helpers/new_rows_cases.py';
import file from '../../python_kernel_helpers/new_rows_file.py';
import result from '../../python_kernel_helpers/new_rows_result.py';
import values from '../../python_kernel_helpers/new_rows_values.py';
import { lines, wrapped } from './analyst/code';
import { freeName } from './analyst/inputs';
import type { Column, Repair } from './analyst/profile';
import { literal, type PythonValue } from './python';
import { MISSING_MARKS } from './reader/cells';
import type { Style } from './reader/draft';
import { TOTAL_WORDS } from './reader/layout';

export const SCORING_TITLE = 'Score a new file';

/** What the scoring cell is made from, whoever made the model. */
export interface Scoring {
  /** The file that the model learnt from. */
  readonly table: { readonly rows: number; readonly columns: Column[]; readonly style: Style };
  /** The columns that a new file must have. */
  readonly used: readonly Column[];
  readonly target?: string;
  /** The class whose `probability` is given. */
  readonly positive?: string;
  /** Whether the rows add up to the cases, and so get no prediction of their own. */
  readonly events?: boolean;
  /** Python that defines `predict_rows(rows)`. */
  readonly predict: string;
}

const HOW_TO =
  'To get predictions for new rows, choose “Score a new file” in the MUSE panel. Or click the ' +
  'NEW_FILE line above, replace None by the name of the file in quotation marks, and run the cell.';

/** The last steps of a `number` repair, by which it reads decimal and thousands marks. */
const MARK_STEPS = [',', '[.]'];
const IMPORT = /^(?:import .*|from \S+ import (?:\([^)]*\)|.*))\n/gm;

export const indented = (source: string): string => source.replace(/^(?=.)/gm, '    ');

/** The modules as one piece of code, with each import once that the code `above` lacks. */
function pasted(above: string, ...modules: string[]): string {
  const present: readonly string[] = above.match(IMPORT) ?? [];
  const imports = new Map<string, Set<string>>();
  for (const line of modules.flatMap(source => source.match(IMPORT) ?? []).sort()) {
    if (line.startsWith('from .') || present.includes(line)) continue;
    const [, start = line.trim(), names] = /^(from \S+ import )(.*)/.exec(line) ?? [];
    imports.set(start, new Set([...(imports.get(start) ?? []), ...(names?.split(', ') ?? [])]));
  }
  return lines(
    [...imports].map(([start, names]) => start + [...names].join(', ')),
    modules.map(source => source.replace(/^"""[^]*?"""/, '').replace(IMPORT, ''))
  )
    .replace(/ {2}# (?:type|noqa):.*/g, '')
    .replace(/\n{3,}/g, '\n\n');
}

/** The `Input` of `new_rows_values.py`. */
function inputSource({ table: { rows, style } }: Scoring, each: Column): string {
  const repair = <Kind extends Repair['kind']>(kind: Kind): (Repair & { kind: Kind }) | undefined =>
    each.repairs.find((one): one is Repair & { kind: Kind } => one.kind === kind);
  const [number, inner] = [repair('number'), repair('innerDate')];
  const dates = style.dates.find(({ name }) => name === each.name);
  const steps = inner
    ? [
        [`^.*?${inner.pattern}.*$`, '\\1'],
        ['/', '-']
      ]
    : number?.steps.filter(([from]) => !MARK_STEPS.includes(from));
  const marks = number?.steps.filter(([from]) => MARK_STEPS.includes(from));
  const options: Record<string, PythonValue | undefined> = {
    sparse: each.filled < rows / 2,
    blanks: [...new Set(repair('blanks')?.values.map(value => value.trim()))].filter(Boolean),
    wide: number?.wide,
    steps,
    marks,
    comma:
      style.commas.includes(each.name) || marks?.some(([from, to]) => from === '[.]' || to === '.'),
    whole: each.type === 'number' && each.integer,
    percent: number?.steps.some(([from]) => from.includes('%')),
    sentinels: repair('sentinels')?.values,
    formats: dates?.formats,
    utc: dates?.utc,
    last_year: dates?.lastYear
  };
  const given = Object.entries(options).flatMap(([name, value]) =>
    value && (!Array.isArray(value) || value.length > 0) ? `${name}=${literal(value)}` : []
  );
  return `Input(${[literal(repair('seconds') ? 'duration' : each.type), ...given].join(', ')})`;
}

/** Saves what the scoring cell has to know of the rows in `frame`. A date's range is in years. */
export function learntSource(
  frame: string,
  ranges: readonly Column[],
  categories: readonly string[],
  more?: string
): string {
  const names = (isDate: boolean): string[] =>
    ranges.filter(({ type }) => (type === 'date') === isDate).map(({ name }) => name);
  const each = (list: readonly string[], source: string): string | false =>
    list.length > 0 && lines(wrapped('for name in ', list, ':'), `    ${source}`);
  const span = (values: string): string =>
    `learnt["ranges"][name] = ${frame}[name]${values}.agg(["min", "max"]).tolist()`;
  return lines(
    `learnt = {"ranges": {}, "categories": {}${more ? `, ${more}` : ''}}`,
    each(names(false), span('.astype(float)')),
    each(names(true), span('.dt.year')),
    each(categories, `learnt["categories"][name] = ${frame}[name].value_counts().index.tolist()`),
    '(RUN_DIR / "model_inputs.json").write_text(json.dumps(learnt, default=str))'
  );
}

/** The checks are inside `score_file`, so that their names replace none of the notebook's. */
export function scoringSource(scoring: Scoring): string {
  const { table, used, target, positive, events = false, predict } = scoring;
  const all = table.columns.map(({ name }) => name);
  const layout = table.style.headless ? [all, all.filter(name => name !== target)] : [];
  const renamed = new Map(
    ['prediction', 'probability']
      .filter(name => all.includes(name))
      .map(name => [name, freeName(name, all)])
  );
  const legend =
    positive === undefined
      ? ''
      : `“${freeName('probability', all)}” is the chance ${target ? `that “${target}” is` : 'of'} “${positive}”.`;
  const body = lines(
    '"""Checks a file, and saves it with a prediction for every case."""',
    pasted(predict, file, values, cases, result, driver),
    'inputs = {',
    used.map(each => `    ${literal(each.name)}: ${inputSource(scoring, each)},`),
    '}',
    wrapped('marks = ', [...MISSING_MARKS]),
    `total_words = ${literal(TOTAL_WORDS)}`,
    `original = Original(inputs, ${literal(table.style.encoding)}, ${literal(layout)}, marks, total_words)`,
    `events, renamed, legend = ${[events, renamed, legend].map(literal).join(', ')}`,
    'return score_rows(Path(path), RUN_DIR, original, predict_rows, events, renamed, legend)'
  );
  return lines(
    'NEW_FILE = None  # the file to score, such as "next_month.csv"',
    '',
    predict.trim(),
    '',
    '',
    'def score_file(path):',
    indented(body),
    '',
    '',
    'if NEW_FILE:',
    '    scored = score_file(NEW_FILE)',
    'else:',
    `    print(${literal(HOW_TO)})`
  );
}
