import { MuseError } from '../trace/errors';
import type { EventOf } from '../trace/events';
import { runningStage } from '../trace/state';
import { isUntouched } from './cells';
import type { Desk } from './desk';
import { escapeMarkdown } from './markdown';
import { remindersForReport } from './reminders';
import { type Conclusion, completeStage } from './stages';

type Alarm = Pick<EventOf<'alarm-told'>, 'key' | 'rule' | 'cellId' | 'message'>;

const WHAT_TO_DO =
  'Repair each, and run again whatever depends on it. If one does not apply or cannot be helped, ' +
  'call answer_warning with your reason, and state it in the final report. The user sees the warnings either way.';

function told(desk: Desk): EventOf<'alarm-told'>[] {
  return desk.log.line.filter(event => event.type === 'alarm-told');
}

function settlement(desk: Desk, key: string): EventOf<'alarm-settled'> | undefined {
  return desk.log.line
    .filter(event => event.type === 'alarm-settled')
    .findLast(one => one.key === key);
}

/** The warnings on the model's own work that it has not answered. Work to be redone has none. */
async function unanswered(desk: Desk, thorough: boolean): Promise<Alarm[]> {
  if (desk.state().driver === 'builtin') return [];
  const alarms = await desk.alarms(thorough);
  const { cells, stages } = desk.state();
  return alarms.filter(({ key, cellId }) => {
    const stage = stages.find(({ id }) => id === cells.get(cellId)?.tag.stage);
    const own = isUntouched(desk, cellId) && stage?.status !== 'pending';
    return own && settlement(desk, key)?.reason === undefined;
  });
}

export function listAlarms(alarms: readonly Alarm[]): string[] {
  return alarms.map(
    ({ key, cellId, message }) => `- ${key}, on cell ${cellId}: ${JSON.stringify(message)}`
  );
}

/** The warnings that the model was told of and has yet to deal with, for a new conversation. */
export async function openAlarms(desk: Desk): Promise<Alarm[]> {
  const keys = new Set(told(desk).map(({ key }) => key));
  return (await unanswered(desk, false)).filter(({ key }) => keys.has(key));
}

function note(desk: Desk, text: string): void {
  desk.record('muse', { type: 'note', text: escapeMarkdown(text) });
}

/** Records these as told, and returns those that are new. */
function tell(desk: Desk, alarms: readonly Alarm[]): Alarm[] {
  const keys = new Set(told(desk).map(({ key }) => key));
  const fresh = alarms.filter(({ key }) => !keys.has(key));
  for (const { key, rule, cellId, message } of fresh) {
    desk.record('muse', { type: 'alarm-told', key, rule, cellId, message });
    note(desk, `MUSE told the agent of a serious warning on its work: ${message}`);
  }
  return fresh;
}

/** A rewritten line has another key, so a fault is gone only once its rule is quiet on that cell. */
async function noteWhatIsGone(desk: Desk): Promise<void> {
  const open = told(desk).filter(({ key }) => !settlement(desk, key));
  const standing = open.length > 0 ? await desk.alarms(true) : [];
  for (const { key, rule, cellId, message } of open) {
    if (standing.some(one => one.key === key || (one.rule === rule && one.cellId === cellId)))
      continue;
    desk.record('muse', { type: 'alarm-settled', key });
    const dismissed = desk.notebook.metadata()?.dismissed?.[key] !== undefined;
    const outcome = dismissed ? 'You dismissed this warning' : 'This serious warning is now gone';
    note(desk, `${outcome}: ${message}`);
  }
}

/**
 * The warnings that the model has not yet been told of. From here on they count as told. While it
 * works, those of the running stage wait, since unfinished work can look wrong.
 */
export async function newsOfAlarms(desk: Desk, finishing = false): Promise<string | undefined> {
  if (finishing) await noteWhatIsGone(desk);
  const fresh = tell(desk, await unanswered(desk, finishing));
  if (fresh.length === 0) return undefined;
  const heading = "MUSE's checks raise serious warnings on your work:";
  return [heading, ...listAlarms(fresh), WHAT_TO_DO].join('\n');
}

/** False if the warning has gone in the meantime, as when a measurement has disproved it. */
export async function answerAlarm(desk: Desk, key: string, reason: string): Promise<boolean> {
  await noteWhatIsGone(desk);
  const settled = settlement(desk, key);
  if (settled && [undefined, reason].includes(settled.reason)) return settled.reason === reason;
  const alarm = told(desk).find(one => one.key === key);
  if (!alarm) {
    const open = listAlarms(await openAlarms(desk)).join('\n');
    throw new MuseError(
      `There is no such warning. ${open ? `Open are:\n${open}` : 'None is open.'}`
    );
  }
  desk.record('agent', { type: 'alarm-settled', key, reason });
  note(desk, `The agent did not repair this warning: ${alarm.message} Its reason: ${reason}`);
  return true;
}

/** Ends the running stage. The report waits for warnings and reminders, which does not use up its retry. */
export async function concludeStage(
  desk: Desk,
  conclusion: Conclusion
): Promise<{ text: string; isError: boolean }> {
  if (runningStage(desk.state())?.id === 'report') {
    await noteWhatIsGone(desk);
    const open = await unanswered(desk, true);
    tell(desk, open);
    const heading = 'The report cannot be completed while these serious warnings are open:';
    const text = [heading, ...listAlarms(open), WHAT_TO_DO].join('\n');
    const objections = [...(open.length > 0 ? [text] : []), ...remindersForReport(desk)];
    if (objections.length > 0) return { text: objections.join('\n\n'), isError: true };
  }
  return completeStage(desk, conclusion);
}
