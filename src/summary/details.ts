import type { Action } from './actions';
import type { Detail, Link } from './card';
import { explainParameters } from './parameters';
import type { Reading } from './reading';
import { capitalise, say, shorten } from './words';

/** The most calls listed for one cell. Files are all listed. */
const MAX_CALLS = 8;
const MAX_CODE = 140;

export const cellLink = (cellId: string): Link => ({ type: 'cell', cellId });

/** A link to a file, unless the path is a URL or does not start from the notebook's folder. */
function fileLinks(path: string | undefined): Link[] {
  if (!path || /^([a-z][a-z\d+.-]*:|[/\\~])|\*/i.test(path)) return [];
  return [{ type: 'file', path: path.replace(/^(\.\/)+/, '') }];
}

/** One line of code. Of a long chain of calls, it is the last that is meant. */
function oneLine(code: string, name: string): string {
  const line = code.replace(/([([{])\s*\n\s*|,?\s*\n\s*(?=[)\]}.])/g, '$1').replace(/\s+/g, ' ');
  const own = line.length > MAX_CODE ? line.lastIndexOf(`.${name}(`) : -1;
  return shorten(own > 40 ? `…${line.slice(own)}` : line, MAX_CODE);
}

function detail(action: Action, cellId: string): Detail {
  const operation = action.operation!;
  const parameters = explainParameters(operation).join(', ');
  return {
    kind: action.file?.access ?? 'call',
    text: capitalise(say(action, 12)) + (parameters && ` (${parameters})`),
    code: oneLine(operation.code.slice(0, 4000), operation.name),
    links: [...fileLinks(action.file?.path), { type: 'cell', cellId, line: operation.line }]
  };
}

/** For a cell that no term describes, the calls that it makes for their own sake. */
function otherCalls({ facts }: Reading): Action[] {
  const calls = (facts?.operations ?? []).filter(
    ({ kind, name, imported, subject }) => kind === 'call' && name && (imported ?? subject?.classes)
  );
  return calls
    .filter((call, at) => calls[at + 1]?.line !== call.line)
    .map(operation => {
      const things = [operation.imported ?? operation.name];
      return { wording: 'uses [*]', things, weight: 1, operation };
    });
}

const known = new WeakMap<Reading, Detail[]>();

/** L4 of one cell: its files, and the calls that matter most. */
export function detailsOf(reading: Reading): Detail[] {
  let details = known.get(reading);
  if (details) return details;
  const described = reading.actions.filter(({ operation, weight }) => operation && weight > 0.5);
  const unique = new Map<string, { action: Action; detail: Detail }>();
  for (const action of described.length > 0 ? described : otherCalls(reading)) {
    const made = detail(action, reading.cell.id);
    const key = `${made.text}\n${action.file?.path}`;
    if (!unique.has(key)) unique.set(key, { action, detail: made });
  }
  const all = [...unique.values()];
  const calls = all
    .filter(({ action }) => !action.file)
    .sort((a, b) => b.action.weight - a.action.weight);
  const dropped = new Set(calls.slice(MAX_CALLS));
  details = all.filter(entry => !dropped.has(entry)).map(entry => entry.detail);
  known.set(reading, details);
  return details;
}
