import { whereabouts } from '../agent/artifacts';
import type { Desk } from '../agent/desk';
import type { Catalog, ModelInfo } from '../llm/model';
import { hashText } from '../trace/hash';
import { hostOf } from './reviewer';

export const CONSENT = { agree: 'agree', builtin: 'builtin' };

export const MASKED = 'Keys and passwords that MUSE recognises are masked first.';

/** Tells the user what goes where and, if they are there, waits until they agree. */
export async function requireConsent(
  desk: Desk,
  catalog: Catalog,
  agent: ModelInfo,
  writer?: ModelInfo
): Promise<void> {
  const hosts = await Promise.all([agent, writer ?? agent].map(model => hostOf(catalog, model)));
  // Consent in a trace that came from a colleague is not the user's.
  const place = hashText(await whereabouts({ ...desk, runDir: `${desk.runDir}/..` }));
  const key = `consent ${[...new Set(hosts)].sort().join(' ')} ${place}`;
  if (desk.state().answers.has(key)) return;
  const text = [
    `Your goal and messages, this notebook's code, outputs and plots, and whatever the agent reads from your files, including rows of data, will be sent to ${agent.name} at ${hosts[0]}.`,
    writer &&
      `Each stage's code and outputs will be sent to ${writer.name} at ${hosts[1]}, which words the cards and looks for mistakes.`,
    `${MASKED} The code that the model writes runs on your kernel, with your permissions.`
  ]
    .filter(Boolean)
    .join(desk.attended ? '\n\n' : ' ');
  if (!desk.attended) {
    desk.record('muse', { type: 'note', text });
    return desk.record('muse', { type: 'answer', key, value: CONSENT.agree });
  }
  const instead = { value: CONSENT.builtin, label: 'Send nothing: use the built-in analyst' };
  const offered = desk.state().stages.every(({ status }) => status === 'running');
  desk.ask({
    key,
    topic: 'consent',
    text,
    options: [
      { value: CONSENT.agree, label: 'Continue' },
      ...(offered && desk.state().inputs.length > 0 ? [instead] : [])
    ]
  });
}
