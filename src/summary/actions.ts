import type { CellFacts } from '../dataflow/facts';
import { fileAccess, type FileAccess } from '../dataflow/files';
import { argument, type Operation } from '../dataflow/operations';
import { isSearch, modelsIn, transformsIn } from './estimators';
import { CHART_WEIGHT, termFor, type Activity } from './vocabulary';
import { capitalise, fileName, list, quote, say, type Phrase } from './words';

/** Something that a cell does, worded for someone who does not read code. */
export interface Action extends Phrase {
  /** Absent for what could belong to any activity. */
  readonly activity?: Activity;
  readonly weight: number;
  readonly operation?: Operation;
  readonly file?: FileAccess;
}

type Meaning = Omit<Action, 'operation'>;

const SEARCHES = 'searches for the best settings[ for *]';

const meaning = (
  activity: Activity | undefined,
  weight: number,
  wording: string,
  things: readonly string[] = []
): Meaning => ({ activity, weight, wording, things });

function ofFile(operation: Operation, file: FileAccess): Meaning {
  const things = file.path ? [fileName(file.path)] : [];
  if (file.access === 'reads')
    return { ...meaning('load', things[0] ? 4 : 3, 'reads [*|a file]', things), file };
  if (/savefig|write_image/.test(operation.name)) {
    return { ...meaning(undefined, 1, 'saves the chart(s)[ as *]', things), file };
  }
  return { ...meaning('save', 3.5, 'saves [*|a file]', things), file };
}

/** What a call does with an estimator depends on which it is. */
function ofEstimator(operation: Operation): Meaning[] {
  const { name, imported, subject, args } = operation;
  const classes = subject ? subject.classes : [imported ?? name];
  if (!subject) {
    if (!/^[A-Z]/.test(name)) return [];
    const [models, transforms] = [modelsIn(classes), transformsIn(classes)];
    if (models.length > 0) return [meaning('model', 2.5, 'sets up [*]', models)];
    return transforms.length > 0 ? [meaning('features', 2, 'prepares to [*]', transforms)] : [];
  }
  if (
    !/^((partial_)?fit(_transform|_resample|_sample|_generator|_predict)?|transform)$/.test(name)
  ) {
    return [];
  }
  const [models, transforms] = [modelsIn(classes), transformsIn(classes)];
  const trains = !/transform|sample/.test(name);
  if (trains && isSearch(classes)) return [meaning('model', 5, SEARCHES, models)];
  if (trains && (models.length > 0 || (transforms.length === 0 && args.length !== 1))) {
    return [meaning('model', 5, 'trains [*|a model]', models)];
  }
  if (name === 'fit') {
    return [
      transforms.length > 0
        ? meaning('features', 2, 'prepares to [*]', transforms)
        : meaning('model', 3, 'learns from the data')
    ];
  }
  if (transforms.length === 0)
    return subject.table ? [] : [meaning('features', 2, 'transforms the data')];
  return transforms.map(transform => meaning('features', 3, transform.replace(' ', 's ')));
}

function ofCall(operation: Operation): Meaning[] {
  const file = fileAccess(operation);
  if (file) return [ofFile(operation, file)];
  const example = /^sklearn\.datasets\.(?:load|fetch)_(?!openml|files)(\w+)/.exec(
    operation.imported ?? ''
  );
  if (example)
    return [meaning('load', 4, 'loads [the * data set|a data set]', [quote(example[1]!)])];
  const estimator = operation.kind === 'call' ? ofEstimator(operation) : [];
  const term = estimator.length === 0 && termFor(operation);
  if (!term) return estimator;
  const things = typeof term.things === 'string' ? [term.things] : term.things?.(operation);
  return [meaning(term.activity, term.weight, term.wording, [...new Set(things)])];
}

function meanings(operation: Operation): Meaning[] {
  const { kind, name, code, subject } = operation;
  switch (kind) {
    case 'call':
    case 'attribute':
      return ofCall(operation);
    case 'store':
      return [
        meaning(
          'features',
          2,
          'works out [the column(s) *|values in a table]',
          subject?.columns?.map(quote)
        )
      ];
    case 'filter': {
      const columns = argument(operation, 0)?.columns?.map(quote);
      return [meaning(undefined, 1.2, 'selects rows[ by *]', columns)];
    }
    case 'set':
      return [];
    case 'show':
      return [meaning(undefined, 0.4, `shows ${subject?.table ? 'a table' : 'a result'}`)];
    case 'define':
      return [meaning(undefined, 0.9, 'defines the helper(s) [*]', [quote(name)])];
    case 'import':
      return [meaning(undefined, 0.3, 'loads software libraries')];
    case 'magic':
      if (/^[!%]?\s*(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b/.test(code)) {
        return [meaning(undefined, 0.8, 'installs software libraries')];
      }
      if (/^(wget|curl|gdown|kaggle)$/.test(name)) return [meaning('load', 3, 'downloads data')];
      if (code.startsWith('%%writefile')) return [meaning('save', 2, 'saves a file')];
      if (code.startsWith('%%sql')) return [meaning('load', 3, 'queries a database')];
      return /^(!|%run\b|%%(bash|sh|script|R)\b)/.test(code)
        ? [meaning(undefined, 1, 'runs the outside command(s) [*]', [quote(name)])]
        : [];
  }
}

/** For code that no term describes, the little that is certain. */
function fallback({ operations, defines, hasError }: CellFacts): Meaning {
  if (hasError) return meaning(undefined, 0.5, 'holds code that MUSE cannot read');
  const names = [...defines].filter(([, value]) => !value.imported);
  if (names.length > 0) {
    const settings = names.every(([, value]) => value.constant !== undefined || value.items);
    const things = names.map(([name]) => quote(name));
    return meaning(undefined, 0.5, settings ? 'sets [*]' : 'works out [*]', things);
  }
  if (operations.some(({ name }) => name === 'print' || name === 'display')) {
    return meaning(undefined, 0.4, 'shows a result');
  }
  const call = operations.findLast(({ kind, name }) => kind === 'call' && name);
  if (call) return meaning(undefined, 0.4, 'uses [*]', [quote(call.name)]);
  return meaning(
    undefined,
    0.1,
    operations.length > 0 ? 'adjusts the notebook’s settings' : 'holds only notes'
  );
}

/** What a code cell does, in order. There is always something. */
export function actionsOf(facts: CellFacts): Action[] {
  const actions: Action[] = facts.operations.flatMap(operation =>
    meanings(operation).map(found => ({ ...found, operation }))
  );
  if (actions.some(action => action.weight > 0.5)) return withoutEchoes(withoutGroundwork(actions));
  const other = fallback(facts);
  return actions.length === 0 || other.weight >= 0.5 ? [...actions, other] : actions;
}

/** What a charting function does to its own copy of the data would read as a change to the data. */
function withoutGroundwork(actions: readonly Action[]): Action[] {
  const inside = actions.filter(({ operation }) => operation?.inFunction);
  const charting = new Set(
    inside
      .filter(({ weight, activity }) => activity === 'explore' && weight === CHART_WEIGHT)
      .map(({ operation }) => operation!.line)
  );
  return actions.filter(
    ({ operation, activity = 'inspect', file }) =>
      !(
        operation?.inFunction &&
        charting.has(operation.line) &&
        !file &&
        /inspect|clean/.test(activity)
      )
  );
}

/** `df["a"] = df["a"].fillna(0)` fills in a column; that it also sets it goes without saying. */
function withoutEchoes(actions: readonly Action[]): Action[] {
  return actions.filter(({ operation, things }, at) => {
    const before = actions[at - 1];
    if (operation?.kind !== 'store' || before?.activity !== 'clean') return true;
    return before.operation!.line < operation.line || things.join() !== before.things.join();
  });
}

/** The actions that matter most, in their order, as one sentence without its full stop. */
export function sentence(actions: readonly Action[], most: number): string {
  const merged = new Map<string, { wording: string; things: Set<string>; weight: number }>();
  for (const { wording, things, weight } of actions) {
    const entry = merged.get(wording) ?? { wording, things: new Set(), weight };
    for (const thing of things) entry.things.add(thing);
    merged.set(wording, entry);
  }
  if (merged.has(SEARCHES)) merged.delete('prepares a search for the best settings');
  // A model is named once, where it is trained or tested.
  for (const { wording, things, weight } of merged.values()) {
    for (const thing of weight === 5 ? things : []) {
      merged.get('sets up [*]')?.things.delete(thing);
      merged.get('makes predictions[ with *]')?.things.clear();
    }
    merged.get('prepares to [*]')?.things.delete(wording.replace('s ', ' '));
  }
  const phrases = [...merged.values()].filter(
    ({ wording, things }) =>
      (things.size > 0 || !wording.includes('[*]')) && !merged.has(`${wording}[ in *]`)
  );
  const ranked = phrases.toSorted((a, b) => b.weight - a.weight);
  const chosen = ranked
    .slice(0, most)
    .filter(({ weight }) => weight >= Math.min(1, ranked[0]!.weight));
  const clauses = phrases
    .filter(phrase => chosen.includes(phrase))
    .map(({ wording, things }) => say({ wording, things: [...things] }));
  // Clauses that hold lists of their own need a stronger break between them.
  const nested = clauses.length > 1 && clauses.some(clause => clause.includes(' and '));
  return capitalise(
    nested ? `${clauses.slice(0, -1).join(', ')}, and ${clauses.at(-1)}` : list(clauses, most)
  );
}
