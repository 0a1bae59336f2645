import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { MuseError } from './errors';
import type { TraceStore } from './store';

export type Aspect = 'hash' | 'start' | 'text' | 'image';

/** All of it is absent if there is no such file. */
export interface Peeked {
  readonly hash?: string;
  readonly content?: string;
  /** Whether `content` is only the start. */
  readonly more?: boolean;
  /** An image of any format, as base64. */
  readonly 'image/png'?: string;
  /** Whether the content is from beyond the notebook's folder, once links are followed. */
  readonly outside?: boolean;
  /** Whether the content is that of a file which may hold passwords or keys. */
  readonly credentials?: boolean;
  /** Why it cannot be had, though it is there. */
  readonly problem?: string;
}

/**
 * A file by its path from the folder that holds the store's. Throws a MuseError that says why, if
 * it is there and cannot be had. `remotely` asks a kernel that shares no disk with the server.
 */
export async function peek(
  store: TraceStore,
  what: Aspect,
  path: string,
  remotely?: (what: Aspect, path: string) => Promise<Peeked>
): Promise<Peeked> {
  // In hexadecimal, no proxy takes the path's dots and slashes for the address's own.
  const onServer = async (): Promise<Peeked> =>
    JSON.parse(await store.get(`beside/${what}/${bytesToHex(utf8ToBytes(path))}`)) as Peeked;
  const places = remotely ? [() => remotely(what, path), onServer] : [onServer];
  // Data counts as the cells read it, and a report as its reader sees it, who may have edited it.
  for (const place of path.endsWith('.md') ? places.reverse() : places) {
    const file = await place();
    if (file.problem) throw new MuseError(`${path} ${file.problem}.`);
    if (Object.keys(file).length > 0) return file;
  }
  return {};
}
