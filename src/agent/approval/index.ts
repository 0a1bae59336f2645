import { MuseError } from '../../trace/errors';
import type { EventOf } from '../../trace/events';
import type { Act } from '../../trace/guarding';
import { hashText } from '../../trace/hash';
import type { Cell } from '../../workspace/notebook';
import { whereabouts } from '../artifacts';
import { requireInWorkspace } from '../bounds';
import type { Desk } from '../desk';
import { EXECUTIONS } from '../executions-helper';
import { escapeMarkdown } from '../markdown';
import { setupSource } from '../python';
import { type Doing, doingsOf } from './doings';
import { describeAct } from './words';

interface Request {
  /** What is approved along with the acts. Any change to it needs a new approval. */
  readonly hash: string;
  readonly acts: readonly Act[];
  /** What wants to do them, as the start of a sentence. */
  readonly subject: string;
  readonly text: string;
  readonly code?: string;
  readonly advice: string;
}

/**
 * Returns only if the user has approved. Nothing but their `answer` to this very question counts. A
 * refusal stands until they next speak, so that they can change their mind and the agent cannot nag.
 * An approval outlasts a rewind, so the events that were undone count too. Its key names where it
 * was given, so one in a trace that a colleague sent does not count.
 */
async function requireApproval(desk: Desk, request: Request): Promise<void> {
  const { hash, acts, subject, text, code, advice } = request;
  const stem = `approve-${hashText(JSON.stringify([await whereabouts(desk), hash, acts]))}`;
  const { events } = desk.log;
  const last = events.findLast(
    (event): event is EventOf<'answer'> => event.type === 'answer' && event.key.startsWith(stem)
  );
  if (last?.value === 'yes') return;
  const details = acts.map(describeAct);
  const wanted = details.join(' ') || 'Run it.';
  const key = last ? `${stem}-${last.seq}` : stem;
  if (!desk.attended) {
    const note = `Nobody was there to approve it, so MUSE did not let ${subject} do this: ${wanted}`;
    desk.record('muse', { type: 'note', text: escapeMarkdown(note) });
    desk.record('muse', { type: 'answer', key, value: 'no' });
    throw new MuseError(`Refused, since nobody is there to approve this: ${wanted}\n${advice}`);
  }
  const spoke =
    events.findLast(({ type }) => ['message', 'revised', 'rewound'].includes(type))?.seq ?? 0;
  if (last?.actor !== 'user' || spoke > last.seq) {
    const options = [
      { value: 'no', label: "Don't allow" },
      { value: 'yes', label: 'Allow' }
    ];
    if (desk.ask({ key, topic: 'approval', text, details, code, options }) === 'yes') return;
  }
  throw new MuseError(`Refused: the user does not allow this: ${wanted}\n${advice}`);
}

async function review(desk: Desk, doings: readonly Doing[]): Promise<Act[]> {
  if (doings.length === 0) return [];
  const args = { run_dir: desk.runDir, inputs: desk.state().inputs, doings };
  return desk.kernel.call(EXECUTIONS, 'review', args, desk.signal);
}

/** The acts before which the kernel's guard has stopped the source with this hash, stop by stop. */
export function stopsOf(desk: Desk, hash: string): (readonly Act[])[] {
  return desk.log.events.flatMap(event =>
    event.type === 'cell-stopped' && event.hash === hash ? [event.acts] : []
  );
}

/** All that the user lets this cell do. Waits for them, or refuses, if it is known to need more. */
export async function approvedActs(desk: Desk, cell: Cell): Promise<Act[]> {
  const read = await review(desk, doingsOf(desk.codeOf(cell)));
  const hash = hashText(cell.source);
  const stops = stopsOf(desk, hash);
  const subject = cell.muse?.title ? `the step “${cell.muse.title}”` : 'one of your cells';
  const required = desk.required.includes('cell') && cell.source !== setupSource(desk.runDir);
  const asked = required || read.length > 0 ? [read, ...stops] : stops;
  for (const acts of asked) {
    await requireApproval(desk, {
      hash,
      acts,
      subject,
      text:
        acts.length === 0
          ? `The agent wants to run ${subject}. Your administrator requires your approval for each step. May it?`
          : acts === read
            ? `The agent wants to run ${subject}, which would do the following. May it?`
            : `MUSE stopped ${subject} just before it did the following. If you allow it, the step runs again from its start.`,
      code: cell.source,
      advice:
        `Cell ${cell.id} ${acts === read ? 'was not run' : 'ran only up to that point'}. Do not try the same by other means. ` +
        'Edit it to do without, or delete it, and tell the user what that leaves undone.'
    });
  }
  return [...read, ...stops.flat()];
}

/** The tools that read files stay in the workspace, and ask about the same ones as a cell does. */
export async function clearToRead(desk: Desk, path: string): Promise<void> {
  await requireInWorkspace(desk, path);
  const acts = (await review(desk, [['read', path]])).filter(({ kind }) => kind === 'credentials');
  if (acts.length === 0) return;
  await requireApproval(desk, {
    hash: '',
    acts,
    subject: 'the agent',
    text: 'The agent wants to do the following. What it reads is sent to the model. May it?',
    advice: 'Do without that file.'
  });
}
