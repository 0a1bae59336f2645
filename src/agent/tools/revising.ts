import * as z from 'zod';
import { MuseError } from '../../trace/errors';
import { STAGES } from '../../trace/stages';
import { tool } from './tool';

export const REVISING_TOOLS = [
  tool({
    name: 'revise_stage',
    description:
      'Use it when the user asks for a change to a stage that has ended. MUSE keeps a version that ' +
      'they can return to, takes the variables back, and has you do that stage and the later ones again.',
    input: z.object({
      stage: z.enum(STAGES.map(stage => stage.id)).describe('The first stage that has to change.'),
      intent: z.string().min(1).describe('The change that the user asked for, in full.')
    }),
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
