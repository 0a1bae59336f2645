import { writeFiles } from './artifacts';
import type { Desk } from './desk';
import { escapeMarkdown, inertMarkdown } from './markdown';

export const FINAL_REPORT = 'final_report.md';
const FAILURES = '## What did not work';

/** The final report states every failed stage, whether or not its author did. */
export function reportText(desk: Desk, name: string, markdown: string): string {
  const failures = desk
    .state()
    .stages.filter(stage => name === FINAL_REPORT && stage.status === 'failed')
    .map(stage => `- **${stage.title}** failed. ${escapeMarkdown(stage.summary)}`)
    .filter(line => !markdown.includes(line));
  const appendix = failures.length > 0 ? `\n${FAILURES}\n\n${failures.join('\n')}\n` : '';
  return inertMarkdown(`${markdown.trimEnd()}\n${appendix}`);
}

export function writeReport(desk: Desk, name: string, markdown: string): Promise<void> {
  return writeFiles(desk, 'agent', { [name]: reportText(desk, name, markdown) });
}

/** Adds the failures to a final report that a cell wrote, or writes one if there is none. */
export async function stateFailures(desk: Desk): Promise<void> {
  const { stages, files } = desk.state();
  if (!stages.some(stage => stage.status === 'failed')) return;
  const report = files.get(FINAL_REPORT);
  const { text } = report?.size
    ? await desk.files.readText(`${desk.runDir}/${FINAL_REPORT}`, 0, report.size)
    : { text: '# Final report\n\nThe analysis could not be completed.' };
  await writeReport(desk, FINAL_REPORT, text);
}
