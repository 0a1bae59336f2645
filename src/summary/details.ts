import { textsOf } from '../dataflow/values';
import type { Action } from './actions';
import type { Detail, Line, Link } from './card';
import { explainParameters } from './parameters';
import type { Reading } from './reading';
import { sizeAt } from './sizes';
import { capitalise, list, quote, say, shorten } from './words';

/** The most calls listed for one step. Files are all listed. */
const MAX_CALLS = 10;
const MAX_NAMES = 8;
const MAX_CODE = 140;

export const cellLink = (cellId: string): Link => ({ type: 'cell', cellId });

export const pathOf = ({ links }: Line): string | undefined =>
  links.find(link => link.type === 'file')?.path;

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

/** One line for everything that one operation does. */
function detail(actions: readonly Action[], cellId: string, size: string): Detail {
  const { file, operation } = actions[0]!;
  const { code, kind, name, line } = operation!;
  const parameters = explainParameters(operation!).join(', ');
  const text = capitalise(list(actions.map(action => say(action, MAX_NAMES))));
  return {
    kind: file?.access ?? 'call',
    text: `${parameters ? `${text} (${parameters})` : text}${size && `: ${size}`}`,
    code: oneLine(kind === 'define' ? code.split('\n', 1)[0]! : code.slice(0, 4000), name),
    links: [...fileLinks(file?.path), { type: 'cell', cellId, line }]
  };
}

/** For a cell that no term describes: its settings, and the last library call of each line. */
function minorActions({ facts }: Reading): Action[] {
  const operations = (facts?.operations ?? []).filter(
    ({ kind, imported, inFunction }) =>
      !inFunction && (kind === 'set' || (kind === 'call' && imported))
  );
  return operations
    .filter((one, at) => operations[at + 1]?.line !== one.line)
    .map(operation => {
      const { imported, name, subject } = operation;
      const things = imported
        ? [imported]
        : (textsOf(subject)?.map(quote) ?? [String(subject?.constant ?? 'nothing')]);
      return {
        wording: imported ? 'uses [*]' : `sets ${quote(name)} to [*]`,
        things,
        weight: 0.6,
        operation
      };
    });
}

interface Candidate {
  readonly detail: Detail;
  readonly weight: number;
}

const known = new WeakMap<Reading, Candidate[]>();

function candidatesOf(reading: Reading): Candidate[] {
  const cached = known.get(reading);
  if (cached) return cached;
  const described = reading.actions.filter(({ operation, weight }) => operation && weight > 0.5);
  const byOperation = new Map<unknown, Action[]>();
  for (const action of described.length > 0 ? described : minorActions(reading)) {
    byOperation.set(action.operation, [...(byOperation.get(action.operation) ?? []), action]);
  }
  const groups = [...byOperation.values()];
  const { measured } = reading;
  // A line is measured as a whole, so its size goes with the last thing that it does.
  const sizeOf = (at: number): string => {
    const { line } = groups[at]![0]!.operation!;
    return measured && groups[at + 1]?.[0]!.operation!.line !== line ? sizeAt(measured, line) : '';
  };
  const candidates = groups.map((actions, at) => ({
    detail: detail(actions, reading.cell.id, sizeOf(at)),
    weight: actions[0]!.file ? Infinity : actions[0]!.weight
  }));
  known.set(reading, candidates);
  return candidates;
}

/** L4 of one step: its files, and the calls that matter most, each said once. */
export function detailsOf(readings: readonly Reading[]): Detail[] {
  const unique = new Map<string, Candidate>();
  for (const candidate of readings.flatMap(candidatesOf)) {
    const { text, kind } = candidate.detail;
    const key = kind === 'call' ? text : `${text}\n${pathOf(candidate.detail)}`;
    if (!unique.has(key)) unique.set(key, candidate);
  }
  const all = [...unique.values()];
  const least = all.some(({ weight }) => weight >= 1) ? 1 : 0;
  const calls = all.filter(({ weight }) => weight >= least && weight < Infinity);
  const chosen = new Set(calls.sort((a, b) => b.weight - a.weight).slice(0, MAX_CALLS));
  return all.filter(one => one.weight === Infinity || chosen.has(one)).map(one => one.detail);
}
