import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js';

/** 128 bits of the SHA-256 of a text. Web Crypto is missing on pages served over plain HTTP. */
export function hashText(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text))).slice(0, 32);
}

export function randomId(bytes = 4): string {
  return bytesToHex(randomBytes(bytes));
}
