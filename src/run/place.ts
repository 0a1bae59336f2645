import type { Host } from './host';

/** A notebook's folder, with its last slash, and its name without the extension. */
export function placeOf(path: string): { parent: string; name: string } {
  const [, parent = '', name = ''] = /^(.*?)([^/]*?)(?:\.ipynb)?$/.exec(path)!;
  return { parent, name };
}

/** `<notebook name>.muse`, numbered if a run of this or another notebook has that folder. */
export async function freeFolder(host: Host, runs: readonly { dir: string }[]): Promise<string> {
  const { parent, name } = placeOf(host.notebook.path);
  for (let number = 1; ; number++) {
    const dir = `${name}${number > 1 ? `-${number}` : ''}.muse`;
    if (runs.some(run => run.dir === dir)) continue;
    const { lines, leased } = await host.server.store(() => parent + dir).read(0);
    if (lines.length > 0 || leased) continue;
    const remote = await host.remote?.();
    if (!remote || (await remote.claim(dir))) return dir;
  }
}
