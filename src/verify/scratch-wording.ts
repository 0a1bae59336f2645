import type { Isolation, ScratchResult } from './scratch';

/** What the keeper found that it can enforce, by trying. `filtered` is a seccomp filter. */
export interface Confinement {
  readonly level: 'namespaces' | 'landlock' | 'audit';
  readonly filtered: boolean;
}

type Cause =
  | { readonly cause?: undefined | 'input' | 'memory' | 'disk' | 'output' | 'network' }
  | { readonly cause: 'time'; readonly detail: number }
  | { readonly cause: 'crash'; readonly detail: number | null }
  | { readonly cause: 'confinement'; readonly detail: string }
  /** Why each variable could not be copied. */
  | { readonly cause: 'copy'; readonly detail: Record<string, string> };

/** How a cell ended, as the keeper tells it. */
export type Ending = Omit<ScratchResult, 'outputs'> & Cause;

const FILES = {
  namespaces: 'Checks cannot change your files (isolated by Linux namespaces).',
  landlock: 'Checks cannot change your files (isolated by Landlock).',
  audit:
    "Checks work on a private copy of your folder, but this computer cannot stop every way of changing your files, so MUSE asks before it runs code that isn't its own."
};

export function isolationOf({ level, filtered }: Confinement): Isolation {
  const network = filtered
    ? 'They cannot reach the network unless you allow it.'
    : 'Ordinary attempts to reach the network are stopped, but not all can be.';
  return { files: level !== 'audit', network: filtered, text: `${FILES[level]} ${network}` };
}

export function reasonOf(ending: Ending): string | undefined {
  switch (ending.cause) {
    case undefined:
      return ending.reason;
    case 'time':
      return `It was stopped at its time limit of ${ending.detail} second${ending.detail === 1 ? '' : 's'}.`;
    case 'memory':
      return 'It was stopped because it needed more memory than can be spared.';
    case 'disk':
      return 'It was stopped because the disk was filling up.';
    case 'output':
      return 'It was stopped because it printed far too much.';
    case 'input':
      return 'It waited for someone to type an answer (input), which a check cannot get.';
    case 'network':
      return 'It tried to reach the network, which needs your approval.';
    case 'confinement':
      return `It was not run, because your files could not be protected from it (${ending.detail}).`;
    case 'crash': {
      const code = ending.detail;
      const how = code === null ? '' : code < 0 ? ` (signal ${-code})` : ` (exit code ${code})`;
      return `It crashed${how}. The notebook was not affected.`;
    }
    case 'copy': {
      const lost = Object.entries(ending.detail).map(([name, why]) => `${name} (${why})`);
      return `It has to run in a separate kernel here, and this could not be copied there: ${lost.join(', ')}.`;
    }
  }
}
