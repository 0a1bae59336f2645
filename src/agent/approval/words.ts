import type { Act } from '../../trace/guarding';

const LONGEST_TARGET = 300;

const HINTS: readonly [command: RegExp, hint: string][] = [
  [/\b(pip3?|conda|mamba|apt(-get)?)\s.*\b(un)?install\b/, 'changes the installed software'],
  [/(^|[\s;&|])(curl|wget|ssh|scp|git (clone|pull|push))\s/, 'uses the network'],
  [/(^|[\s;&|])(rm|rmdir|del)\s/, 'deletes files']
];

function startsProgram(command: string, shown: string): string {
  const hints = HINTS.filter(([pattern]) => pattern.test(command)).map(([, hint]) => hint);
  const known = hints.length > 0 ? ` It ${hints.join(' and ')}.` : '';
  return `Start another program${shown && `: ${shown}`}.${known} MUSE cannot watch what that does.`;
}

/** What an act would do, as a sentence for someone who cannot read code. */
export function describeAct({ kind, target }: Act): string {
  const line = target.replace(/\s*\n\s*/g, ' ⏎ ');
  const shown = line && `“${line.slice(0, LONGEST_TARGET)}${line[LONGEST_TARGET] ? '…' : ''}”`;
  const files = target.endsWith('/') ? `any file in ${shown}` : shown;
  switch (kind) {
    case 'write':
      return `Write to ${files}, outside this analysis's folder. What is there may be replaced.`;
    case 'delete':
      return `Delete or move ${files}, outside this analysis's folder. MUSE cannot undo that.`;
    case 'process':
      return startsProgram(target, shown);
    case 'install':
      return `Download and install ${shown || 'software'}. Your other notebooks will use it too.`;
    case 'network':
      return `Connect to ${shown || 'another computer'} over the network. It could send your data there.`;
    case 'credentials':
      return `Read ${shown}, which may hold passwords or keys.`;
    case 'secret':
      return `Read ${shown ? `the password or key ${shown}` : 'the passwords and keys'} stored on this computer.`;
  }
}
