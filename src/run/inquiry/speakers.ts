import { MuseError } from '../../trace/errors';
import type { ModelRef } from '../../trace/events';
import { budgetedTokens } from '../../trace/state';
import type { Speaker } from '../../verify/ask/loop';
import { MASKED } from '../consent';
import type { Host } from '../host';
import { hostOf } from '../reviewer';
import type { Task } from './task';

/** Opens models for questions and checks. Consent is asked once for each endpoint, in each page. */
export class Speakers {
  private readonly agreed = new Set<string>();

  constructor(private readonly host: Host) {}

  async open(task: Task, driver: ModelRef): Promise<Speaker> {
    const { server, settings } = this.host;
    const model = await server.catalog.open(driver);
    const endpoint = await hostOf(server.catalog, model.info);
    if (!this.agreed.has(endpoint)) {
      await task.approve({
        topic: 'consent',
        text: `Your questions, this notebook's code, outputs and plots, and whatever the model reads from your files and variables, including rows of data, will be sent to ${model.info.name} at ${endpoint}.\n\n${MASKED} The code that it writes runs on a copy of your variables.`
      });
      this.agreed.add(endpoint);
    }
    return {
      info: model.info,
      async reply(conversation, options) {
        const { tokens = 0 } = task.view;
        const budget = settings().tokenBudget;
        if (tokens >= budget) {
          throw new MuseError(
            `This has used the budget of ${budget.toLocaleString('en')} tokens, and was ended so that it costs no more.`
          );
        }
        const reply = await model.reply(conversation, options);
        task.update({ tokens: tokens + budgetedTokens(reply.usage) });
        return reply;
      }
    };
  }
}
