import * as z from 'zod';
import { MuseError } from '../../trace/errors';
import { STAGES } from '../../trace/stages';
import type { Desk } from '../desk';
import { tool } from './tool';

const input = z.object({
  stage: z.enum(STAGES.map(stage => stage.id)).describe('The first stage that has to change.'),
  intent: z.string().min(1).describe('The change that the user asked for, in full.')
});

/** What ends a request: it is carried out, or the user or the model has moved on. */
const OVERTAKING = ['revised', 'message', 'correction', 'repaired', 'rewound', 'reply'];

/** The revision that the model has asked for, if it was cut off before the stage was reopened. */
export function openRequest({ log: { line } }: Desk): z.infer<typeof input> | undefined {
  const since = line.slice(line.findLastIndex(({ type }) => OVERTAKING.includes(type)));
  const [reply] = since;
  if (reply?.type !== 'reply') return undefined;
  const granted = reply.calls.find(
    ({ id, name }) =>
      name === 'revise_stage' &&
      since.some(event => event.type === 'result' && event.callId === id && !event.isError)
  );
  return input.safeParse(granted?.input).data;
}

export const REVISING_TOOLS = [
  tool({
    name: 'revise_stage',
    description:
      'Use it when the user asks for a change to a stage that has ended. MUSE keeps a version that ' +
      'they can return to, takes the variables back, and has you do that stage and the later ones again.',
    input,
    run(desk, { stage, intent }) {
      const status = desk.state().stages.find(({ id }) => id === stage)?.status;
      if (status !== 'done' && status !== 'failed') {
        throw new MuseError('That stage has not ended. Make the change as you work on it.');
      }
      const last = desk.log.line.findLast(({ type }) => type === 'message' || type === 'revised');
      if (last?.type !== 'message') {
        throw new MuseError('The user has not asked for a change. Mend a cell with edit_cell.');
      }
      desk.revise(stage, intent);
      return { text: `MUSE goes back to the stage "${stage}".` };
    }
  })
];
