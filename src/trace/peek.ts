import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { MuseError } from './errors';
import type { TraceStore } from './store';

/** All of it is absent if there is no such file. */
export interface Peeked {
  readonly hash?: string;
  readonly content?: string;
  /** Whether `content` is only the start. */
  readonly more?: boolean;
  /** An image of any format, as base64. */
  readonly 'image/png'?: string;
}

/**
 * A file as the server sees it, by its path from the folder that holds the store's. Throws a
 * MuseError that says why, if it is there and cannot be had.
 */
export async function peek(
  store: TraceStore,
  what: 'hash' | 'start' | 'text' | 'image',
  path: string
): Promise<Peeked> {
  // In hexadecimal, no proxy takes the path's dots and slashes for the address's own.
  const answer = await store.get(`beside/${what}/${bytesToHex(utf8ToBytes(path))}`);
  const { problem, ...file } = JSON.parse(answer) as Peeked & { problem?: string };
  if (problem) throw new MuseError(`${path} ${problem}.`);
  return file;
}
