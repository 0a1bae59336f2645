import type { Finding } from '../../trace/events';
import type { Workbench } from '../context';
import type { Plan } from './plan';

export interface Outcome {
  /** Plain text, for the card and the head of the report. */
  readonly summary: string;
  readonly findings: readonly Finding[];
  /** The rest of the stage's report, as blocks of Markdown. */
  readonly report: readonly string[];
}

/**
 * Writes and runs one stage's cells. Every number in its outcome is read back from a variable that
 * a cell has shown, so the words cannot drift from the notebook.
 */
export type StageWriter = (bench: Workbench, plan: Plan) => Promise<Outcome>;

/** The arguments of `Workbench.step`. */
export type Step = [title: string, source: string, why?: string];

export function shownBy(cellId: string, ...texts: (string | false | undefined)[]): Finding[] {
  return texts.flatMap(text => (text ? [{ text, cellId }] : []));
}

export function textsOf(findings: readonly Finding[]): string[] {
  return findings.map(({ text }) => text);
}

/** Tables in reports stop here, well before pandas would cut a cell's output short. */
export const MOST_ROWS = 20;

/** A stage that was cut off is written again, and must not say the same twice. */
export function say(bench: Workbench, text: string): void {
  if (bench.state().chat.at(-1)!.text !== text) bench.record('agent', { type: 'note', text });
}
