import * as z from 'zod';
import { MuseError } from '../../trace/errors';
import { framingSchema } from '../../trace/events';
import { STAGES, pipelineStage } from '../../trace/stages';
import { type RunState, runningStage } from '../../trace/state';
import { concludeStage } from '../alarms';
import { rebuildVariables } from '../execution';
import { INSPECTION } from '../observation';
import { failAttempt, whatIsNext } from '../stages';
import { tool } from './tool';

const METRICS = {
  regression: ['r2', 'rmse', 'mae'],
  classification: ['roc_auc', 'balanced_accuracy', 'f1', 'accuracy']
};

/** A model cannot pass over work that the user asked for, or was shown as the plan. */
function checkUnneeded({ framing, hints }: RunState, stage: string): void {
  if (stage !== 'features' && stage !== 'modeling')
    throw new MuseError('Only features and modeling can be unneeded.');
  const target = hints.target ?? framing?.target;
  if (target)
    throw new MuseError(
      `The user expects a prediction of ${JSON.stringify(target)}, so this stage is needed.`
    );
}

export const PIPELINE_TOOLS = [
  tool({
    name: 'load_skill',
    description: "Returns a skill's instructions.",
    input: z.object({ name: z.string() }),
    async run(desk, { name }) {
      const skills = await desk.skills();
      const skill = skills.get(name);
      if (!skill)
        throw new MuseError(`There is no such skill. There are: ${[...skills.keys()].join(', ')}.`);
      return { text: skill.body };
    }
  }),
  tool({
    name: 'set_framing',
    description:
      'Shows the user how you understood the task, so that they can correct it. Does not wait.',
    input: z.object({
      frame: z.string().describe('The variable that holds the table.'),
      ...framingSchema.pick({ target: true, task: true, metric: true, split: true }).shape,
      time: z.string().optional().describe('The column that orders the rows in time, if any.'),
      group: z.string().optional().describe('The column that names a repeated entity, if any.'),
      excluded: framingSchema.shape.excluded.describe(
        'Columns left out. "leak" is true for one that is not known at prediction time.'
      ),
      doubtful: framingSchema.shape.doubtful.describe(
        'Columns that you use, but that might not be known at prediction time.'
      )
    }),
    async run(desk, { frame, time = null, group = null, ...chosen }) {
      await rebuildVariables(desk);
      const columns = await desk.kernel.call<string[]>(
        INSPECTION,
        'columns',
        { name: frame },
        desk.signal
      );
      const metrics = [...new Set([chosen.metric, ...METRICS[chosen.task]])];
      const framing = { ...chosen, time: time || null, group: group || null, columns, metrics };
      desk.record('agent', { type: 'framing', framing });
      return { text: 'Shown to the user.' };
    }
  }),
  tool({
    name: 'complete_stage',
    description:
      'Ends the current stage, once its cells have run and its files are written. Checks them, ' +
      'and returns the next stage. A failed check uses up the one retry that a stage has.',
    input: z.object({
      stage: z.enum(STAGES.map(stage => stage.id)),
      summary: z.string().min(1).describe('One or two plain sentences on what the stage achieved.'),
      findings: z
        .array(z.object({ text: z.string(), cell_id: z.string().optional() }))
        .describe('Up to five plain sentences with the numbers that matter, each with its cell.'),
      impossible: z
        .boolean()
        .optional()
        .describe('True if the stage cannot be done. Say why in the summary.'),
      unneeded: z
        .boolean()
        .optional()
        .describe('True to pass over features or modeling, if the goal needs no model.')
    }),
    async run(desk, { stage, summary, findings, impossible, unneeded }) {
      const running = runningStage(desk.state());
      if (running?.id !== stage) {
        const ended = desk.state().stages.find(({ id, endedAt }) => id === stage && endedAt);
        const now = running ? `The current stage is "${running.id}".` : 'No stage is running.';
        const next = running && !pipelineStage(running.id) ? now : whatIsNext(desk);
        return { text: ended ? `That stage has ended. ${next}` : now, isError: !ended };
      }
      if (impossible) return { text: await failAttempt(desk, summary) };
      if (unneeded) checkUnneeded(desk.state(), stage);
      const found = findings.map(({ text, cell_id: cellId }) => ({ text, cellId }));
      return concludeStage(desk, { summary, findings: found, unneeded });
    }
  })
];
