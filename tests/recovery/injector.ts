// Pages whose notebook, kernel, files and trace store fail at seeded random points.
import path from 'node:path';
import { IpynbNotebook } from '../../src/cli/ipynb';
import { loadParser } from '../../src/dataflow/parser';
import { kernelFiles } from '../../src/jupyter/files';
import { createProxy } from '../../src/jupyter/proxy';
import { openScratchpad } from '../../src/jupyter/scratchpad';
import { createCatalog } from '../../src/llm/catalog';
import { NotebookSession } from '../../src/run/session';
import { DEFAULT_SETTINGS } from '../../src/run/view';
import { Outage } from '../../src/trace/errors';
import type { TraceStore } from '../../src/trace/store';
import { KernelLost } from '../../src/workspace/kernel';
import type { Workspace } from '../support/workspace';

/**
 * `before` fails with no effect, `after` has its effect and loses the reply, and `down` fails every
 * call until the run rests. With `dies` the page closes instead, and `autosaved` saves it first.
 */
const CALL = ['before', 'after', 'dies before', 'dies after'];
export const KINDS = {
  edit: ['dies', 'dies autosaved'],
  save: CALL,
  helper: CALL,
  cell: CALL,
  files: CALL,
  store: [...CALL, 'down', 'down autosaved'],
  provider: [
    '401',
    '429',
    '503',
    'cut',
    'garbled',
    'reset',
    'error',
    'refusal',
    'invalid',
    'unknown tool',
    'overflow',
    'dies'
  ]
};
export type Point = keyof typeof KINDS;

function generator(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return (below: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % below;
  };
}

/** Says at which calls a fault fires. `gaps` are the mean numbers of calls between a point's faults. */
export class Dice {
  readonly fired: string[] = [];
  private readonly points = new Map<Point, () => string | undefined>();

  constructor(seed: number, gaps: Partial<Record<Point, number>>) {
    for (const [at, [point, gap]] of (Object.entries(gaps) as [Point, number][]).entries()) {
      const random = generator(seed * 10 + at);
      let left = random(2 * gap);
      let deck: string[] = [];
      this.points.set(point, () => {
        if (left-- > 0) return undefined;
        left = random(2 * gap);
        if (deck.length === 0) deck = [...KINDS[point]];
        return deck.splice(random(deck.length), 1)[0];
      });
    }
  }

  roll(point: Point, where = '') {
    const kind = this.points.get(point)?.();
    if (kind) this.fired.push(`${point} ${kind}: ${where}`);
    return kind;
  }
}

/** The object, with these of its methods passing through `around`. */
function intercept<T extends object>(
  target: T,
  around: (name: string, args: any[], effect: () => any) => any
): T {
  return new Proxy(target, {
    get(_, name: string) {
      const member = (target as any)[name];
      if (typeof member !== 'function') return member;
      return (...args: any[]) => around(name, args, () => member.apply(target, args));
    }
  });
}

export type Page = Awaited<ReturnType<typeof openPage>>;

/** `losesKernel` is asked before each cell, and may restart the kernel. */
export async function openPage(
  workspace: Workspace,
  name: string,
  dice: Dice,
  losesKernel: () => Promise<boolean>
) {
  const file = await IpynbNotebook.open(path.join(workspace.dir, name));
  const stores: TraceStore[] = [];
  const underWay = new Set<Promise<unknown>>();
  const state = { dead: false, down: '' };
  let autosave: string | undefined;

  function die(kind = '') {
    if (state.dead) return;
    if (`${kind}${state.down}`.includes('autosaved')) autosave = file.serialize();
    state.dead = true;
    session.dispose();
  }

  async function faulty(point: Point, where: string, effect: () => Promise<unknown>) {
    const failure = new Outage(`Injected at ${point} ${where}.`);
    if (state.dead || (state.down && point === 'store')) throw failure;
    const kind = dice.roll(point, where);
    if (kind?.startsWith('down')) state.down = kind;
    let result;
    if (!kind || kind.endsWith('after')) {
      const work = effect();
      underWay.add(work);
      result = await work.finally(() => underWay.delete(work));
    }
    if (kind?.startsWith('dies')) die();
    if (kind || state.dead) throw failure;
    return result;
  }

  const notebook = intercept(file, (method, _, effect) => {
    if (method === 'save') return faulty('save', '', effect);
    const edits = ['insert', 'update', 'remove', 'setOutputs'].includes(method);
    const kind = edits && !state.dead && dice.roll('edit', method);
    // A page closes between two turns of its event loop, never inside one.
    if (kind) queueMicrotask(() => die(kind));
    return effect();
  });
  const kernel = intercept(workspace.kernel, (method, args, effect) => {
    if (method === 'call') return faulty('helper', `${args[0].name}.${args[1]}`, effect);
    if (method !== 'execute') return effect();
    return faulty('cell', args[0].slice(0, 30), async () => {
      if (await losesKernel()) throw new KernelLost('Injected loss of the kernel.');
      return effect();
    });
  });
  const server = {
    ...workspace.server,
    // With no retry, each of the provider's faults reaches the run.
    catalog: createCatalog(createProxy(workspace.serverSettings), { waits: [], silence: 90_000 }),
    store(folder: () => string) {
      stores.push(workspace.server.store(folder));
      return intercept(stores.at(-1)!, (method, _, effect) => faulty('store', method, effect));
    }
  };
  const session = new NotebookSession({
    server,
    notebook,
    kernel,
    files: signal =>
      intercept(kernelFiles(workspace.kernel, signal), (method, _, effect) =>
        faulty('files', method, effect)
      ),
    scratchpad: openScratchpad(kernel, server),
    parser: await loadParser(),
    settings: () => ({ ...DEFAULT_SETTINGS, summaryModel: 'none' }),
    attended: true
  });
  await session.load();
  return {
    session,
    notebook: file,
    state,
    die,
    /** Resolves once what the page had sent has arrived, and its lease has lapsed. */
    async close() {
      die();
      await Promise.allSettled(underWay);
      if (autosave) workspace.write(name, autosave);
      await Promise.all(stores.map(store => store.release()));
    }
  };
}
