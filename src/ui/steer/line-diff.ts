import diffSequences from 'diff-sequences';

/** How many unchanged lines show on each side of a change. */
const CONTEXT = 2;

export interface DiffLine {
  /** `skipped` stands for a run of unchanged lines, and has no text. */
  readonly kind: 'same' | 'removed' | 'added' | 'skipped';
  readonly text: string;
}

export function lineDiff(before: string, after: string): DiffLine[] {
  const linesOf = (source: string): string[] => (source ? source.split('\n') : []);
  const [old, now] = [linesOf(before), linesOf(after)];
  const lines: DiffLine[] = [];
  const add = (kind: DiffLine['kind'], texts: readonly string[]): void =>
    texts.forEach(text => lines.push({ kind, text }));
  let [oldAt, nowAt] = [0, 0];
  const common = (length: number, oldStart: number, nowStart: number): void => {
    add('removed', old.slice(oldAt, oldStart));
    add('added', now.slice(nowAt, nowStart));
    [oldAt, nowAt] = [oldStart + length, nowStart + length];
    add('same', old.slice(oldStart, oldAt));
  };
  diffSequences(old.length, now.length, (a, b) => old[a] === now[b], common);
  common(0, old.length, now.length);

  const shows = (at: number): boolean =>
    lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ kind }) => kind !== 'same');
  return lines.flatMap((line, at) => {
    if (shows(at)) return line;
    return at === 0 || shows(at - 1) ? { kind: 'skipped', text: '' } : [];
  });
}
