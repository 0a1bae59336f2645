import type { RunView } from '../run/view';
import { STAGES } from '../trace/stages';

/** Text from data or a model must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '');
}

function fromMarkdown(markdown: string): string {
  return markdown.replace(/\\([^\w\s]|_)|\*\*/g, '$1').replaceAll('&#36;', '$');
}

/** Returns a function that prints whatever is new in a run since `from`, a sequence number. */
export function progressPrinter(
  write: (line: string) => void,
  from: number
): (run: RunView) => void {
  const printed = new Set<string>();
  const once = (key: string, seq: number, ...lines: string[]): void => {
    if (seq <= from || printed.has(key)) return;
    printed.add(key);
    for (const line of lines) write(printable(line));
  };
  return ({ state, activity }) => {
    for (const { seq, from: speaker, text } of state.chat) {
      const plain = fromMarkdown(text);
      if (speaker === 'user' || state.stages.some(({ summary }) => summary === plain)) continue;
      once(`chat ${seq}`, seq, '', plain);
    }
    for (const { id, seq, status, title, summary, findings, startedAt, endedAt } of state.stages) {
      if (status === 'pending') continue;
      const position = STAGES.findIndex(stage => stage.id === id) + 1;
      const heading = position > 0 ? `[${position}/${STAGES.length}] ${title}` : title;
      once(`start ${seq}`, status === 'running' && activity ? state.seq : seq, '', heading);
      if (endedAt === undefined || !printed.has(`start ${seq}`)) continue;
      const verdict = `${status === 'done' ? 'Done' : 'Failed'} in ${((endedAt - startedAt) / 1000).toFixed(1)} s.`;
      once(
        `end ${seq}`,
        state.seq,
        `  ${verdict} ${summary}`,
        ...findings.map(({ text }) => `  - ${text}`)
      );
    }
    if (activity?.cellId) {
      const again = activity.doing === 'replaying' ? ' (again, for the new kernel)' : '';
      once(
        `step ${activity.cellId} ${activity.since}`,
        state.seq,
        `  > ${activity.subject}${again}`
      );
    }
  };
}
