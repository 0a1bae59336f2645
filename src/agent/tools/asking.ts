import * as z from 'zod';
import { answerAlarm } from '../alarms';
import { escapeMarkdown } from '../markdown';
import { tool } from './tool';

const sentence = z.string().regex(/\S/, 'must not be blank');

export const ASKING_TOOLS = [
  tool({
    name: 'ask_user',
    description:
      'Asks the user to choose, and waits. Use it before you drop more than a tenth of the usable rows, ' +
      'and when the target or a possible leak is unclear. Measure first, and write in plain words.',
    input: z.object({
      question: sentence,
      why: sentence.describe('Why neither the goal nor the data settles it.'),
      affected: sentence.describe('Which rows or columns it is about, with their numbers.'),
      consequence: sentence.describe('What the choice changes in the later stages and the result.'),
      safe_option: sentence.describe(
        'The answer that risks least, such as keeping the rows or leaving a doubtful column out. It is taken if nobody is there.'
      ),
      other_options: z.array(sentence).min(1).max(4)
    }),
    run(desk, input, callId) {
      const { question: text, safe_option: safe } = input;
      const key = `call-${callId}`;
      const details = [input.why, input.affected, input.consequence];
      if (!desk.attended) {
        const note = `Nobody was there to answer the agent's question: ${[text, ...details].join(' ')} The safe choice was taken: ${safe}`;
        if (!desk.state().answers.has(key)) {
          desk.record('muse', { type: 'note', text: escapeMarkdown(note) });
          desk.record('muse', { type: 'answer', key, value: safe });
        }
        return {
          text: `Nobody is there to answer, so the safe option holds: ${safe}\nSay so in your report.`
        };
      }
      const options = [...new Set([safe, ...input.other_options])].map(value => ({
        value,
        label: value === safe ? `${value} (safest)` : value
      }));
      // The user is not bound to the options.
      const answer =
        desk.state().answers.get(key) ??
        desk.ask({ key, topic: 'analysis', text, details, options });
      return { text: `The user answered: ${answer}` };
    }
  }),
  tool({
    name: 'answer_warning',
    description:
      'Gives your reason for not repairing a serious warning that MUSE told you of. The user reads it, and the warning stays.',
    input: z.object({
      warning: z.string().describe("The warning's key."),
      reason: sentence.describe('Why it does not apply or cannot be helped, in plain words.')
    }),
    async run(desk, { warning, reason }) {
      const stands = await answerAlarm(desk, warning, reason);
      return {
        text: stands
          ? 'Shown to the user.'
          : 'That warning is gone, so leave it out of your report.'
      };
    }
  })
];
