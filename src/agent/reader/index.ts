import { MuseError } from '../../trace/errors';
import { HelperError, type Helper } from '../../workspace/kernel';
import type { Planning } from '../context';
import { recall } from '../recall';
import { NeedsAllRows, type Ask, type Style } from './draft';
import { formatOf } from './formats';
import { TABLES, type Peek } from './measures';
import { expectRoom, SIZE, type Size } from './size';
import { openParquet, openSheet, openText, type Source } from './sources';
import { quoted } from './words';

/** How to read one data file. */
export interface ReadPlan {
  /** One Python expression that uses only the name `pd`, and gives the table. */
  readonly call: string;
  /** What was unusual about the file, in plain sentences. */
  readonly decisions: string[];
  readonly style: Style;
  /** The same for as long as that expression gives the same table. */
  readonly stamp: string;
}

const OPENERS = { text: openText, xlsx: openSheet, parquet: openParquet };

/**
 * Works out how to read a data file, whose path is absolute or relative to the kernel's folder.
 * Throws `Waiting` where the file is ambiguous, and a MuseError where it holds no table.
 */
export async function planRead(context: Planning, path: string): Promise<ReadPlan> {
  const { kernel, signal } = context;
  const call = async <T>(helper: Helper, name: string, args?: object): Promise<T> => {
    try {
      return await kernel.call<T>(helper, name, { path, ...args }, signal);
    } catch (error) {
      throw error instanceof HelperError && !signal.aborted ? explain(path, error) : error;
    }
  };
  const measure: Source['measure'] = (name, args) => call(TABLES, name, args);
  const peek = await measure<Peek>('peek');
  const format = formatOf(path, peek);
  const size = await call<Size>(SIZE, 'measure', { kind: format, packed: peek.gzip });
  // A run's first cell only names its folder.
  expectRoom(path, format, size, context.state().executions.size > 1);
  const open = OPENERS[format];
  const { hints, answers } = context.state();
  const { encoding } = hints;
  return recall(context, ['read', size.stamp, path, encoding, answers], async () => {
    try {
      const plan = await open({ path, peek, encoding, measure, ask: asker(context, path) });
      const draft = await plan(false).catch((error: unknown) => {
        if (error instanceof NeedsAllRows) return plan(true);
        throw error;
      });
      const { decisions, style } = draft;
      return { call: draft.render(), decisions, style, stamp: size.stamp };
    } finally {
      // If this fails, the kernel is gone and the loaded table with it.
      await kernel.call(TABLES, 'forget', { path }).catch(() => undefined);
    }
  });
}

/** A plain key belongs to the run's only input. Any other file's keys end in its path. */
function asker(context: Planning, path: string): Ask {
  const plain = (name: string): string => name.replace(/^\.\//, '');
  const { inputs } = context.state();
  const only = inputs.length === 1 && plain(inputs[0]!) === plain(path);
  return (name, text, choices) => {
    const key = only ? name : `${name}:${plain(path)}`;
    const options = choices.map(([value, label]) => ({ value, label }));
    return context.ask({ key, topic: 'analysis', text, options });
  };
}

function explain(path: string, { ename, message }: HelperError): MuseError {
  const missing = 'does not exist. Check its name and folder, or choose the file again.';
  const causes: Record<string, string> = {
    FileNotFoundError: missing,
    NotADirectoryError: missing,
    IsADirectoryError: 'is a folder. Choose a data file inside it.',
    PermissionError:
      'cannot be opened. Close it in other programs, and check that you may read it.',
    MemoryError: 'is too large for the free memory. Close other notebooks, or use a part of it.',
    ImportError: `needs a library that does not load (${message}). Install it again.`,
    UnclosedQuote:
      `has a quotation mark that is never closed, in row ${parseInt(message.replace(/\D+/, '')) + 1}. ` +
      'Close or remove it, and try again.'
  };
  const damaged = `seems to be damaged or cut short (${message}). Export or download it again.`;
  return new MuseError(`${quoted(path)} ${causes[ename] ?? damaged}`);
}
