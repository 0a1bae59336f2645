import { PathExt } from '@jupyterlab/coreutils';
import { type Contents, ServerConnection } from '@jupyterlab/services';
import * as z from 'zod';
import files from '../../python_kernel_helpers/files.py';
import source from '../../python_kernel_helpers/transfer.py';
import { CHECK_FILES } from '../agent/artifacts';
import { MuseError, messageOf } from '../trace/errors';
import { randomId } from '../trace/hash';
import type { FileVersion } from '../workspace/files';
import { type Helper, HelperError, type Kernel } from '../workspace/kernel';

export const TRANSFER: Helper = {
  name: 'transfer',
  source,
  imports: [{ name: 'files', source: files }]
};

/** A file passes through the page whole. */
const LARGEST_MB = 100;
const LARGEST = LARGEST_MB * 2 ** 20;
/** A gateway takes messages of up to 10 MB. Pieces of a multiple of 3 bytes join up as base64. */
const PIECE = 3 * 2 ** 20;
/** In a run's folder on the server: the hash of each file as it was copied there. */
const RECORD = 'history/copies.json';

type Version = Omit<FileVersion, 'name'>;

/** Copies files between the notebook's folder on the server and the kernel's on another computer. */
export class Transfers {
  constructor(
    private readonly kernel: Kernel,
    private readonly contents: Contents.IDrive,
    /** From the server's root, with its last slash. */
    private readonly folder: () => string
  ) {}

  /** Copies a data file that only the server has. Throws if the two have different ones. */
  async toKernel(path: string, signal: AbortSignal): Promise<void> {
    const onServer = PathExt.normalize(this.folder() + path);
    if (/^(\/|\w:)/.test(path) || onServer.startsWith('../')) return;
    const ours = await this.versionOf(onServer);
    if (!ours) return;
    const args = { path, largest: LARGEST };
    const theirs = await this.kernel.call<Version | null>(TRANSFER, 'describe', args, signal);
    if (theirs?.size === ours.size && theirs.hash === ours.hash) return;
    const obstacle = theirs
      ? `That computer has a different file named ${path}, which MUSE will not replace. Rename yours, and start again with it.`
      : ours.size > LARGEST
        ? `MUSE copies files of up to ${LARGEST_MB} MB there, and ${path} is larger. Ask your administrator to put it in the kernel's folder, then resume.`
        : PathExt.normalize(path).startsWith('../')
          ? `MUSE copies only what is in the notebook's folder there. Move ${PathExt.basename(path)} beside the notebook, and start again with it.`
          : undefined;
    if (obstacle) throw new MuseError(`The kernel runs on another computer. ${obstacle}`);
    const data = (
      await this.contents.get(onServer, { type: 'file', format: 'base64', content: true })
    ).content as string;
    const [transfer, plain, step] = [randomId(), data.replace(/\s/g, ''), (PIECE / 3) * 4];
    try {
      for (let at = 0; at === 0 || at < plain.length; at += step) {
        const piece = { transfer, data: plain.slice(at, at + step) };
        await this.kernel.call(TRANSFER, 'receive', piece, signal);
      }
      await this.kernel.call(TRANSFER, 'keep', { transfer, path }, signal);
    } catch (error) {
      if (!(error instanceof HelperError)) throw error;
      throw new MuseError(
        `${path} could not be copied to the kernel's computer (${error.message}).`
      );
    }
  }

  /** Makes the run's folder on the server show these files, and loses nothing that was in it. */
  async toServer(dir: string, found: readonly FileVersion[], signal: AbortSignal): Promise<void> {
    const root = this.folder() + dir;
    const wanted = new Map(
      found.flatMap(file => (file.size <= LARGEST && isShown(file.name) ? [[file.name, file]] : []))
    );
    try {
      const copies = await this.copiesIn(root);
      for (const name of new Set([...wanted.keys(), ...copies.keys()])) {
        const file = wanted.get(name);
        if (file?.hash === copies.get(name)) continue;
        const path = `${root}/${name}`;
        const there = await this.versionOf(path);
        if (there?.hash !== file?.hash) {
          const content = file && (await this.read(`${dir}/${name}`, file.size, signal));
          const isOurs = there?.hash === copies.get(name);
          // What a person has changed stays in sight. The kernel's disk may be lost with the rest.
          if (there && !isOurs && file) await this.move(path, renamed(path, there, 'edited'));
          if (there && isOurs && !file)
            await this.move(path, `${root}/history/${renamed(name, there, 'copy')}`);
          if (file) await this.save(path, { format: 'base64', content });
        }
        if (file) copies.set(name, file.hash);
        else copies.delete(name);
        await this.save(`${root}/${RECORD}`, {
          format: 'text',
          content: JSON.stringify([...copies])
        });
      }
    } catch (error) {
      if (error instanceof MuseError || signal.aborted) throw error;
      throw new MuseError(
        `The results could not be copied from the kernel's computer to ${dir} (${messageOf(error)}). They are safe there, and Resume tries again.`
      );
    }
  }

  private async read(path: string, size: number, signal: AbortSignal): Promise<string> {
    let content = '';
    for (let offset = 0; offset < size; offset += PIECE) {
      const args = { path, offset, limit: PIECE };
      const piece = await this.kernel.call<{ 'image/png': string }>(TRANSFER, 'read', args, signal);
      content += piece['image/png'];
    }
    return content;
  }

  /** The folder may have come from anywhere, so a record that makes no sense counts as none. */
  private async copiesIn(root: string): Promise<Map<string, string>> {
    const record = await this.find(`${root}/${RECORD}`, { content: true, format: 'text' });
    try {
      const entries = z.array(z.tuple([z.string().refine(isShown), z.string()]));
      return new Map(entries.parse(JSON.parse(record?.content as string)));
    } catch {
      return new Map();
    }
  }

  /** The server reads a whole file into memory to hash it, so a large one gets no hash. */
  private async versionOf(path: string): Promise<Version | undefined> {
    const { type, size = 0 } = (await this.find(path, { content: false })) ?? {};
    if (!type || type === 'directory') return undefined;
    const hashed =
      size > LARGEST
        ? undefined
        : await this.find(path, { type: 'file', content: false, hash: true });
    return { size, hash: hashed?.hash?.slice(0, 32) ?? '' };
  }

  private find(
    path: string,
    options: Contents.IFetchOptions
  ): Promise<Contents.IModel | undefined> {
    return this.contents.get(path, options).catch((error: unknown) => {
      if (error instanceof ServerConnection.ResponseError && error.response.status === 404)
        return undefined;
      throw error;
    });
  }

  private async makeFolderFor(path: string): Promise<void> {
    const folder = PathExt.dirname(path);
    if (await this.find(folder, { content: false })) return;
    await this.makeFolderFor(folder);
    await this.contents.save(folder, { type: 'directory' });
  }

  private async save(path: string, model: Partial<Contents.IModel>): Promise<void> {
    await this.makeFolderFor(path);
    await this.contents.save(path, { type: 'file', ...model });
  }

  /** The new name holds the file's hash, so one that has it already is the same file. */
  private async move(path: string, to: string): Promise<void> {
    if (await this.find(to, { content: false })) return this.contents.delete(path);
    await this.makeFolderFor(to);
    await this.contents.rename(path, to);
  }
}

/** Not a hidden file, which Jupyter does not serve, nor one that the server itself keeps there. */
function isShown(name: string): boolean {
  return (
    !/(^|[/\\])\.|^(trace\.jsonl|blobs|history)(\/|$)/.test(name) && !name.startsWith(CHECK_FILES)
  );
}

function renamed(path: string, { hash }: Version, word: string): string {
  return path.replace(
    /(\.\w+)?$/,
    ending => `.${word}-${hash.slice(0, 8) || randomId(4)}${ending}`
  );
}
