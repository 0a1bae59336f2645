// Python's lists, dicts and the built-in functions that walk them.
import { BASELINES } from './libraries';
import type { Runner } from './recorder';
import { hasRows, union } from './rows';
import { foldPairs } from './splits';
import {
  addMarks,
  blank,
  type Call,
  derive,
  leavesOf,
  listOf,
  MAX_ITEMS,
  oneOf,
  symbolOf,
  textOf,
  type Value
} from './value';

function add(list: Value, item: Value): void {
  list.rows = union([list.rows, item.rows]);
  list.marks = addMarks(list.marks, item.marks);
  if (list.items!.length < MAX_ITEMS) list.items!.push(item);
  else list.open = true;
}

export function putItem(container: Value, key: Value, item: Value): void {
  const { keys, items } = container;
  const at = keys ? keys.findIndex(known => symbolOf(known) === symbolOf(key)) : key.constant;
  if (typeof at === 'number' && items![at]) {
    items![at] = item;
    container.marks = addMarks(container.marks, item.marks);
    return;
  }
  if (keys && keys.length < MAX_ITEMS) keys.push(key);
  if (key.constant === undefined || !keys) container.open = true;
  add(container, item);
}

export const dictOf = (keys: readonly Value[], items: readonly Value[], open = false): Value => ({
  ...listOf(items, open),
  keys: keys.slice(0, MAX_ITEMS)
});

/** The item for an index that is not known. A model that is picked is hardly the baseline. */
export function anyOf(items: readonly Value[], index?: Value): Value | undefined {
  if (index?.counter) return items[index.counter.round % items.length];
  const isBaseline = (item: Value): boolean =>
    leavesOf(item).some(({ estimator }) => BASELINES.test(estimator?.name ?? ''));
  return items.find(item => !isBaseline(item)) ?? items[0];
}

/** Each element in turn, if all are known. */
export const elementsOf = (value: Value): readonly Value[] | undefined =>
  value.open ? undefined : (value.keys ?? value.items);

/** An element for one round of a loop whose length is not known. */
export function elementOf(runner: Runner, value: Value, round: number): Value {
  if (value.range) return blank({ counter: { ...value.range, round }, single: true });
  if (value.splitter) return foldPairs(runner.recorder, value.splitter).items![0]!;
  const items = value.keys ?? value.items ?? [];
  const item = items[round % items.length];
  if (item?.counter) return blank({ counter: { ...item.counter, round }, single: true });
  if (item?.items && item.items.some(inner => inner.counter ?? inner.single)) {
    return listOf(item.items.map(inner => elementOf(runner, listOf([inner], true), round)));
  }
  if (item?.single) return derive(item);
  if (item && item.constant === undefined) return item;
  if (value.by === 'groups') return listOf([blank({ single: true }), runner.recorder.source()]);
  const names = value.table && !value.series;
  return names ? blank({ single: true }) : oneOf(value);
}

/** What a comprehension makes of one row is still that row, even if nothing of it was followed. */
export function madeOfRow(item: Value, from: Value): Value {
  const followed = hasRows(item) || (item.estimator ?? item.items ?? item.closure ?? item.lengthOf);
  const byRow =
    hasRows(from) && !from.single && !from.items?.length && (from.series || !from.table);
  return !followed && byRow ? { ...oneOf(from), marks: item.marks, columns: undefined } : item;
}

function zip(runner: Runner, lists: readonly Value[]): Value {
  const known = lists.map(elementsOf);
  const lengths = known.flatMap(items => items?.length ?? []);
  const examples = Math.max(1, ...lists.map(list => Math.min(2, list.items?.length ?? 0)));
  const length = lengths.length > 0 ? Math.min(...lengths) : examples;
  const tuples = Array.from({ length }, (_, round) =>
    listOf(lists.map((list, at) => known[at]?.[round] ?? elementOf(runner, list, round)))
  );
  return listOf(tuples, lengths.length === 0);
}

function containerMethod(runner: Runner, subject: Value, { name, args }: Call): Value | undefined {
  const [first = blank(), second] = args;
  const { keys, items = [], open } = subject;
  switch (name) {
    case 'append':
    case 'add':
    case 'insert':
      add(subject, second ?? first);
      subject.open ||= runner.unsure;
      return blank();
    case 'extend':
    case 'update':
      (first.items ?? [oneOf(first)])
        .slice()
        .forEach((item, at) =>
          keys ? putItem(subject, first.keys?.[at] ?? blank(), item) : add(subject, item)
        );
      subject.open ||= runner.unsure || !elementsOf(first);
      return blank();
    case 'remove':
      if (textOf(first) === undefined || runner.unsure) subject.open = true;
      else subject.items = items.filter(item => item.constant !== first.constant);
      return blank();
    case 'items':
      return (
        keys &&
        listOf(
          keys.map((key, at) => listOf([key, items[at] ?? blank()])),
          open
        )
      );
    case 'keys':
      return keys && listOf(keys, open);
    case 'values':
      return listOf(items, open);
    case 'copy':
      return keys ? dictOf(keys, items, open) : listOf(items, open);
    case 'get':
    case 'pop': {
      subject.open ||= name === 'pop';
      const item = items[keys?.findIndex(key => symbolOf(key) === symbolOf(first)) ?? -1];
      return item ?? elementOf(runner, listOf(items, true), 0);
    }
    default:
      return undefined;
  }
}

/** Runs the `key` by which elements are ranked, and gives the model that may come first. */
function rank(runner: Runner, list: Value, key: Value): Value | undefined {
  const elements = elementsOf(list);
  if (elements) for (const element of [...elements]) runner.invoke(key, [element]);
  else runner.repeat(round => runner.invoke(key, [elementOf(runner, list, round)]));
  const best = anyOf(list.keys ?? list.items ?? []);
  return best && leavesOf(best).some(leaf => leaf.estimator) ? best : undefined;
}

/** The result of a call that builds or walks a container, if it is one. */
export function containerCall(runner: Runner, call: Call): Value | undefined {
  const { name, subject, args, keywords } = call;
  const [first, second] = args;
  const [list, key] = [subject ?? first, keywords.get('key')];
  if (list && key?.closure && /^(max|min|sorted|sort)$/.test(name)) {
    const best = rank(runner, list, key);
    if (best && !name.startsWith('sort')) return best;
  }
  if (subject?.items) return containerMethod(runner, subject, call);
  if (subject) {
    if (/^(tolist|to_list)$/.test(name))
      return derive(subject, { items: [], open: true, table: false });
    if (!/^(iterrows|items|iteritems|itertuples)$/.test(name)) return undefined;
    const row = oneOf(subject);
    return listOf([name === 'itertuples' ? row : listOf([blank({ single: true }), row])], true);
  }
  switch (name) {
    case 'range':
    case 'xrange':
    case 'trange':
      return first && blank({ range: second ? { lower: first, upper: second } : { upper: first } });
    case 'arange':
      return (
        first && {
          ...runner.recorder.source(),
          range: second ? { lower: first, upper: second } : { upper: first }
        }
      );
    case 'enumerate': {
      if (!first) return undefined;
      const positions = elementsOf(first)?.map((_, constant) => blank({ constant }));
      const range = { upper: blank({ lengthOf: first.rows }) };
      return zip(runner, [positions && !second ? listOf(positions) : blank({ range }), first]);
    }
    case 'zip':
    case 'product':
      return zip(runner, args);
    case 'dict':
    case 'OrderedDict':
    case 'defaultdict': {
      if (first?.keys) return dictOf(first.keys, first.items!, first.open);
      const pairs =
        first?.items?.flatMap(({ items }) => (items?.length === 2 ? [items] : [])) ?? [];
      return dictOf(
        [
          ...pairs.map(([key]) => key!),
          ...[...keywords.keys()].map(constant => blank({ constant }))
        ],
        [...pairs.map(([, item]) => item!), ...keywords.values()],
        first && !elementsOf(first)
      );
    }
    case 'list':
    case 'tuple':
    case 'set':
    case 'sorted':
    case 'reversed':
      if (!first) return listOf([]);
      if (first.items) return listOf(first.keys ?? first.items, first.open);
      if (first.range) return { ...runner.recorder.source(), range: first.range };
      if (first.splitter) return first;
      if (first.table && !first.series) return blank();
      return derive(first, { items: [], open: true, table: false });
    case 'delayed':
    case 'iter':
    case 'tqdm':
    case 'tqdm_notebook':
    case 'progress_bar':
      return first;
    case 'next':
      return first && elementOf(runner, first, 0);
    case 'map':
      if (!first?.closure || !second) return undefined;
      return listOf([runner.invoke(first, [elementOf(runner, second, 0)])], true);
    default:
      return undefined;
  }
}
