import * as z from 'zod';
import { recordFiles, spareFiles } from '../../agent/artifacts';
import type { Desk } from '../../agent/desk';
import { progressFiles } from '../../agent/progress';
import { figuresOf } from '../../steer/figures';
import { list } from '../../summary/words';
import { MuseError } from '../../trace/errors';
import type { EventOf } from '../../trace/events';
import { randomId } from '../../trace/hash';
import { type Measurement, measurementSchema } from '../../trace/measurement';
import type { FileState } from '../../trace/state';
import type { Diff } from '../../trace/steering';
import { inertOutputs } from '../../workspace/inert';
import { type Cell, type Notebook, cellMetadataSchema, sourceHash } from '../../workspace/notebook';
import { joinOutput, outputText } from '../../workspace/outputs';
import type { Archive, Surroundings } from '../inquiry/archive';
import type { Workshop } from './workshop';

export type Version = EventOf<'version-kept'>;
/** `hash` is of the true source, in which the store may have masked a secret. */
export type KeptCell = Cell & { readonly hash: string; readonly measured?: Measurement };

const storedCells = z.array(
  z.object({
    id: z.string(),
    type: z.enum(['code', 'markdown', 'raw']),
    source: z.string(),
    hash: z.string(),
    outputs: z.array(z.unknown()).transform(outputs => inertOutputs(outputs.map(joinOutput))),
    executionCount: z.number().nullable(),
    muse: cellMetadataSchema.optional(),
    measured: measurementSchema.optional().catch(undefined)
  })
);

const sources = (cells: readonly Cell[]): string =>
  cells.map(cell => cell.id + sourceHash(cell)).join();

/** Keeps the notebook's versions, and reads them back. */
export class Versions {
  /** This page's own, which are neither masked nor made inert. */
  private readonly kept = new Map<string, readonly KeptCell[]>();

  constructor(
    private readonly around: Surroundings,
    private readonly archive: Archive
  ) {}

  /** Once it resolves, the version is stored and holds every cell's text as it then stands. */
  async keep(
    { desks, signal, show }: Workshop,
    title: string,
    superseded: boolean
  ): Promise<string> {
    const { host, monitor } = this.around;
    const { notebook, scratchpad } = host;
    show('Keeping the present version');
    const taken = host.attended
      ? await scratchpad.latest(signal).catch(() => undefined)
      : undefined;
    // A version names its cells by their ids, which an older notebook saves only from now on.
    notebook.setMetadata(notebook.metadata() ?? { runs: [] });
    await notebook.save();
    for (const desk of desks) await spareFiles(desk);
    const version = randomId();
    let cells: KeptCell[] = [];
    do {
      signal.throwIfAborted();
      await this.archive.note(log => {
        const measured = monitor.measured();
        cells = notebook
          .cells()
          .map(cell => ({ ...cell, hash: sourceHash(cell), measured: measured(cell) }));
        log.append('muse', {
          type: 'version-kept',
          version,
          title,
          figures: figuresOf(monitor.subject()),
          cells: log.putBlob(cells),
          runs: desks.map(desk => ({ id: desk.state().id, seq: desk.state().seq })),
          snapshot: taken?.id,
          superseded: superseded && !this.kept.has(version)
        });
        this.kept.set(version, cells);
      });
    } while (sources(cells) !== sources(notebook.cells()));
    return version;
  }

  async read(id: string): Promise<{ version: Version; cells: readonly KeptCell[] }> {
    for (const log of this.archive.logs()) {
      const version = log.events.findLast(
        (event): event is Version => event.type === 'version-kept' && event.version === id
      );
      if (!version) continue;
      const stored = (): Promise<KeptCell[]> => log.getBlob(version.cells).then(storedCells.parse);
      const cells = this.kept.get(id) ?? (await stored().catch(() => undefined));
      if (cells) return { version, cells };
    }
    throw new MuseError('That version is no longer stored, so nothing was changed.');
  }

  async diff(id: string): Promise<Diff[]> {
    const { cells } = await this.read(id);
    const { notebook } = this.around.host;
    const now = notebook.cells();
    const added = now.filter(cell => !cells.some(({ id }) => id === cell.id));
    return [...cells, ...added].flatMap(({ id, muse }, at) => {
      const [before, after] = [cells[at], notebook.cell(id)];
      if (after ? sourceHash(after) === before?.hash : !before?.source) return [];
      const title = muse?.title ?? `Cell ${(after ? now.indexOf(after) : at) + 1}`;
      return { title, before: before?.source ?? '', after: after?.source ?? '' };
    });
  }
}

/** Gives a version's cells their text and outputs again, and puts back those that are gone. */
export function putCellsBack(notebook: Notebook, cells: readonly KeptCell[]): void {
  let after: string | null = null;
  for (const cell of cells) {
    const { id, source, muse, outputs, executionCount } = cell;
    const present = notebook.cell(id);
    if (!present) notebook.insert(cell, after);
    else if (sourceHash(present) !== cell.hash) notebook.update(id, source, muse);
    // Outputs that are written again lose the trust that the user gave them.
    const isSame = present?.executionCount === executionCount && present.source === source;
    if (cell.type === 'code' && !(isSame && outputText(present.outputs) === outputText(outputs))) {
      notebook.setOutputs(id, outputs, executionCount);
    }
    after = id;
  }
}

/** Makes the run's folder hold the files of the run's state, in place of those of `present`. A person's additions stay. */
export async function putFilesBack(
  { remarks }: Workshop,
  desk: Desk,
  present: ReadonlyMap<string, FileState>
): Promise<void> {
  const { files } = desk.state();
  const changed = [...files.values()].filter(({ name, hash }) => present.get(name)?.hash !== hash);
  const progress = progressFiles(desk.state(), []);
  const isAdded = ({ name, foreign, stage }: FileState): boolean =>
    foreign === true && !stage && !(name in progress);
  const later = [...present.values()].filter(file => !files.has(file.name) && !isAdded(file));
  await desk.files.retire(
    desk.runDir,
    later.map(({ name }) => name)
  );
  const edited = changed.filter(({ name }) => present.get(name)?.foreign && !(name in progress));
  if (edited.length > 0) {
    const names = list(
      edited.map(({ name }) => name),
      8
    );
    remarks.push(`Your changes to ${names} were taken back too. Undo brings them back.`);
  }
  const lost = await desk.files.bringBack(desk.runDir, changed);
  if (lost.length > 0) remarks.push(`The history no longer holds ${list(lost, 8)}.`);
  await recordFiles(desk, 'muse');
}
