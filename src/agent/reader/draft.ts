import { literal } from '../python';
import type { ColumnCensus } from './measures';

export interface Column extends ColumnCensus {
  readonly name: string;
  /** The name that the reading function's arguments know it by: the header before trimming. */
  readonly key: string;
}

/** Puts a question to the user, and returns the value of the chosen option. */
export type Ask = (key: string, text: string, options: readonly [string, string][]) => string;

/** Thrown when a decision cannot rest on a sample. Planning starts again on every row. */
export class NeedsAllRows extends Error {}

/** Python code, or code that may be wrapped between its items. */
export type Code = string | Bracketed;

interface Bracketed {
  readonly open: string;
  readonly items: readonly Code[];
  readonly close: string;
}

const WIDTH = 84;
const INDENT = '    ';
const RESERVED =
  /^(?:False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield|__debug__)$/;

export function call(name: string, ...items: Code[]): Code {
  return { open: `${name}(`, items, close: ')' };
}

export function list(values: readonly (string | number)[]): Code {
  return { open: '[', items: values.map(literal), close: ']' };
}

export function dict(entries: Iterable<readonly [string, Code]>): Code {
  const items = [...entries].map(([key, code]) => prefixed(`${literal(key)}: `, code));
  return { open: '{', items, close: '}' };
}

/** Sets columns, each to an expression in `d`, the table so far. */
export function assign(columns: Iterable<readonly [string, Code]>): Code {
  const entries = [...columns].map(([name, code]) => [name, prefixed('lambda d: ', code)] as const);
  return entries.every(([name]) => /^[A-Za-z_]\w*$/.test(name) && !RESERVED.test(name))
    ? call('.assign', ...entries.map(([name, code]) => prefixed(`${name}=`, code)))
    : call('.assign', prefixed('**', dict(entries)));
}

export function prefixed(prefix: string, code: Code): Code {
  return typeof code === 'string' ? prefix + code : { ...code, open: prefix + code.open };
}

export function suffixed(code: Code, suffix: string): Code {
  return typeof code === 'string' ? code + suffix : { ...code, close: code.close + suffix };
}

export function flat(code: Code): string {
  return typeof code === 'string' ? code : code.open + code.items.map(flat).join(', ') + code.close;
}

function wrapped(code: Code, indent: string): string {
  if (typeof code === 'string' || indent.length + flat(code).length <= WIDTH) return flat(code);
  const inner = indent + INDENT;
  // Row numbers may run into the thousands, so they share lines.
  const numbers = code.items.every(item => typeof item === 'string' && /^\d+$/.test(item));
  const items = numbers
    ? code.items
        .map(flat)
        .join(', ')
        .match(/(?:\d+, ){0,9}\d+/g)!
    : code.items;
  const lines = items.map(item => `${inner}${wrapped(item, inner)},\n`);
  return `${code.open}\n${lines.join('')}${indent}${code.close}`;
}

/** How a file writes its values. Unlike the positions in a read call, it holds for its like too. */
export interface Style {
  encoding: string;
  headless: boolean;
  /** The columns with a decimal comma. */
  commas: string[];
  /** The format `days` is a spreadsheet's count of them. No date falls after `lastYear`. */
  dates: { name: string; formats: string[]; utc?: boolean; lastYear?: number }[];
}

/** A read call in the making, with the sentences that explain it. */
export class Draft {
  readonly decisions: string[] = [];
  readonly style: Style = { encoding: 'utf-8-sig', headless: false, commas: [], dates: [] };
  readonly options = new Map<string, Code>();
  /** The keys of the columns to read as text, and of those whose cells keep the type they have. */
  readonly asText = new Set<string>();
  readonly asStored = new Set<string>();
  /** What follows the call, in this order: methods, then changes to columns by name. */
  readonly methods: Code[] = [];
  readonly replacements = new Map<string, Code>();
  readonly types = new Map<string, string>();
  /** Each is an expression in `d`, the table so far. */
  readonly assignments = new Map<string, Code>();
  /** What the call reads, if that is not the file itself. */
  source?: Code;

  constructor(
    readonly reader: 'read_csv' | 'read_excel' | 'read_parquet',
    readonly path: string,
    /** Whether the decisions rest on a sample of the rows. */
    public sampled: boolean,
    private readonly answer: Ask
  ) {}

  needAllRows(): void {
    if (this.sampled) throw new NeedsAllRows();
  }

  /** The user is asked only what no row of the file can tell. */
  ask(...question: Parameters<Ask>): string {
    this.needAllRows();
    return this.answer(...question);
  }

  /** The reading function's call, without what follows it. */
  read(): Code {
    const options = [...this.options].map(([name, code]) => prefixed(`${name}=`, code));
    const types = new Map([...this.asText].map(key => [key, 'str']));
    for (const key of this.asStored) types.set(key, 'object');
    if (types.size > 0) options.push(prefixed('dtype=', dict(types)));
    return call(`pd.${this.reader}`, this.source ?? literal(this.path), ...options);
  }

  render(): string {
    const links = [this.read(), ...this.methods];
    if (this.replacements.size > 0) {
      links.push(call('.replace', dict(this.replacements), 'regex=True'));
    }
    if (this.types.size > 0) links.push(call('.astype', dict(this.types)));
    if (this.assignments.size > 0) links.push(assign(this.assignments));
    const line = links.map(flat).join('');
    if (line.length <= WIDTH) return line;
    const [read, ...chain] = links as [Code, ...Code[]];
    const ending = chain.map(flat).join('');
    if (flat(read).length > WIDTH && ending.length < WIDTH) return wrapped(read, '') + ending;
    return `(\n${links.map(link => `${INDENT}${wrapped(link, INDENT)}\n`).join('')})`;
  }
}
