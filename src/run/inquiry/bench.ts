import { quote } from '../../summary/words';
import { MuseError, messageOf } from '../../trace/errors';
import type { Act } from '../../trace/guarding';
import type { Aspect, Peeked } from '../../trace/peek';
import type { AskBench } from '../../verify/ask/bench';
import { cellLine } from '../../verify/ask/focus';
import { type Approval, Declined, type ScratchCell } from '../../verify/bench';
import type { ScratchResult, Snapshot } from '../../verify/scratch';
import type { Helper } from '../../workspace/kernel';
import type { Archive, Surroundings } from './archive';
import { approvalOf, guardFor, stoppedBefore } from './guarded';
import { isGiven, ownInputs } from './reach';
import type { Task } from './task';

/** How long a question waits for an idle kernel's snapshot, or for a helper that runs in one. */
const PATIENCE_MS = 30_000;

function momentOf({ history, rebuilt }: Snapshot, { host, cards }: Surroundings): string {
  const last = history.at(-1);
  if (!last) return 'before any cell had run';
  const cell = host.notebook.cell(last.cellId ?? '');
  const title = cell && cellLine({ cards, notebook: host.notebook }, cell).text;
  const numbered = last.count === null ? 'the last cell that ran' : `cell [${last.count}]`;
  return `after ${title ? `“${title}”` : numbered}${rebuilt ? ', in a rebuilt copy' : ''}`;
}

async function runCell(
  around: Surroundings,
  task: Task,
  snapshot: Snapshot,
  cell: ScratchCell
): Promise<ScratchResult> {
  const { title, code, author, prepare, needs, seconds } = cell;
  const { isolation } = snapshot;
  const { signal } = task;
  signal.throwIfAborted();
  const moment = momentOf(snapshot, around);
  const show = task.addCell({
    title,
    code,
    status: 'running',
    outputs: [],
    moment,
    isolation: isolation.text
  });
  let network = false;
  const approved: Act[] = [];
  /** What the user could allow, so that the code gets further. Nothing is asked twice. */
  function permissionFor(result: ScratchResult): { approval: Approval; grant(): void } | undefined {
    if (result.status === 'blocked' && !network) {
      const text = `The code for ${quote(title)} tried to reach the network, where it could send your data or change something. Run it again, and let it?`;
      return { approval: { topic: 'network', text }, grant: () => (network = true) };
    }
    const act = stoppedBefore(result);
    if (!act || approved.some(({ target }) => target === act.target)) return undefined;
    return { approval: approvalOf(act), grant: () => approved.push(act) };
  }
  const attempt = (): Promise<ScratchResult> =>
    around.host.scratchpad.run(snapshot, code, {
      signal,
      prepare: author === 'model' ? guardFor(around, code, approved) : prepare,
      needs,
      seconds,
      network,
      onOutputs: outputs => show({ outputs })
    });
  try {
    if (author === 'model' && !(isolation.files && isolation.network)) {
      const risks = [
        !isolation.files && 'changing your files',
        !isolation.network && 'reaching the network'
      ];
      await task.approve({
        topic: isolation.files ? 'network' : 'files',
        text: `A model wrote the code for ${quote(title)}. On this computer MUSE cannot fully keep it from ${risks.filter(Boolean).join(' or ')}. Run it?`
      });
    }
    let result = await attempt();
    for (let wanted; (wanted = permissionFor(result));) {
      try {
        await task.approve(wanted.approval);
      } catch (error) {
        if (!(error instanceof Declined)) throw error;
        result = { ...result, reason: error.message };
        break;
      }
      wanted.grant();
      result = await attempt();
    }
    show({ status: result.status, reason: result.reason, outputs: result.outputs });
    return result;
  } catch (error) {
    show({ status: 'stopped', reason: messageOf(error) });
    throw error;
  }
}

/** The bench of one exchange. Nothing on it waits for the live kernel. */
export function openBench(around: Surroundings, archive: Archive, task: Task): AskBench {
  const { notebook, parser, scratchpad } = around.host;
  const { signal } = task;
  const hashes = new Map<string, string>();
  const cleared = new Map<string, Promise<void>>();
  const tried = new Map<string, ScratchResult>();
  const patiently = (): AbortSignal => AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);

  async function snapshot(): Promise<Snapshot | undefined> {
    const patience = patiently();
    try {
      const isBusy = await scratchpad.isBusy(patience);
      if (isBusy && (await scratchpad.snapshots(patience)).length === 0) return undefined;
      return await scratchpad.latest(patience);
    } catch (error) {
      if (patience.aborted && !signal.aborted) return undefined;
      throw error;
    }
  }

  let first: Promise<Snapshot | undefined> | undefined;
  async function call<T>(helper: Helper, name: string, args?: object): Promise<T> {
    const found = await (first ??= snapshot());
    const options = {
      signal: patiently(),
      prepare: { helper, name, args },
      needs: []
    };
    const result = found && (await scratchpad.run(found, '', options));
    if (result?.prepared === undefined)
      throw new MuseError(result?.reason ?? 'There is no snapshot.');
    return result.prepared as T;
  }

  async function peek(what: Aspect, path: string): Promise<Peeked> {
    const found = await archive.peek(what, path);
    if (found.outside && !isGiven(path, archive.runs(), task.view))
      throw new MuseError(`${path} is outside the notebook's folder, or is a link that leads out.`);
    if (found.credentials && !ownInputs(around.runs()).includes(path)) {
      if (!cleared.has(path))
        cleared.set(path, task.approve(approvalOf({ kind: 'credentials', target: path })));
      await cleared.get(path);
    }
    return found;
  }

  return {
    notebook,
    parser,
    signal,
    scratchpad,
    snapshot,
    kernel: { call },
    subject: () => around.monitor.subject(),
    cards: around.cards,
    warnings: () => around.monitor.everyWarning,
    runStatus: () => around.runs().findLast(run => run.view)?.view?.status,
    peek,
    moment: snapshot => momentOf(snapshot, around),
    async readText(path) {
      const { content, hash = '' } = await peek('text', path);
      if (!hashes.has(path)) hashes.set(path, hash);
      return content;
    },
    async fileHash(path) {
      if (!hashes.has(path)) hashes.set(path, await archive.hashOf(path));
      return hashes.get(path)!;
    },
    show: message => task.update({ message }),
    approve: approval => task.approve(approval),
    async run(snapshot, cell) {
      // A model's cell is tried before it is handed in, and is neither shown nor asked about twice.
      const key = `${snapshot.id} ${cell.code}`;
      const result = tried.get(key) ?? (await runCell(around, task, snapshot, cell));
      if (cell.author === 'model' && result.status === 'ok') tried.set(key, result);
      return result;
    }
  };
}
