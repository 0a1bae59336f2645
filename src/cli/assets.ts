import { fileURLToPath } from 'node:url';

/** The path of a file that the build puts beside the program. */
export function locate(asset: string): string {
  return fileURLToPath(new URL(asset, import.meta.url));
}
