import { CHECK_FILES } from '../../agent/artifacts';
import { escapeMarkdown } from '../../agent/markdown';
import { shorten } from '../../summary/words';
import type { Outcome } from '../../trace/inquiry';
import { outputText } from '../../workspace/outputs';
import type { VerificationView } from '../inquiry-view';

function describe({
  claim,
  verdict,
  claimed,
  recomputed,
  summary,
  doubts,
  evidence
}: Outcome): string {
  const doubted = verdict === 'passed' && doubts.length > 0;
  const items = [
    `Verdict: ${doubted ? 'reproduces, but is in doubt' : (verdict ?? 'none, since this check only informs')}`,
    claimed && `Claimed: ${claimed}`,
    recomputed && `Recomputed: ${recomputed}`,
    ...doubts.map(({ text }) => `Doubt: ${text}`),
    ...evidence.map(({ text }) => `Evidence: ${text}`)
  ];
  const list = items.flatMap(item => (item ? `- ${escapeMarkdown(item)}` : [])).join('\n');
  return `## ${escapeMarkdown(claim)}\n\n${escapeMarkdown(summary)}\n\n${list}\n`;
}

/** A check's code and result, by their names in the run's folder. */
export function checkFiles({
  id,
  time,
  text,
  chosen,
  cells,
  outcomes
}: VerificationView): Record<string, string> {
  const title = chosen?.title ?? text;
  const words = `${chosen?.id ?? 'report'} ${chosen ? text : ''}`.normalize('NFKD').toLowerCase();
  const topic = [
    ...(words.match(/[a-z][a-z\d]*/g) ?? []).join('_').slice(0, 40).split('_').filter(Boolean),
    id
  ].join('_');
  const result = {
    time: new Date(time).toISOString(),
    checked: text,
    plan: chosen,
    cells: cells.map(({ title, status, reason, moment, isolation, outputs }) => ({
      title,
      status,
      reason,
      moment,
      isolation,
      output: outputText(outputs)
    })),
    outcomes: outcomes.map(outcome => ({ ...outcome, stale: undefined }))
  };
  const code = cells.map(
    ({ title, moment, code }) => `# %% ${shorten(`${title} (${moment})`, 200)}\n${code.trim()}\n`
  );
  const name = CHECK_FILES + topic;
  return {
    [`${name}.py`]: [
      "# Each cell ran in a copy of the notebook's variables, at the moment that it names.\n",
      ...code
    ].join('\n'),
    [`${name}.json`]: JSON.stringify(result),
    [`${name}.md`]: [
      `# ${escapeMarkdown(title)}\n`,
      `As of ${result.time}.\n`,
      ...outcomes.map(describe)
    ].join('\n')
  };
}
