import { type Model, ModelError, type Reply } from '../llm/model';
import { MuseError } from '../trace/errors';
import type { ToolCall } from '../trace/events';
import { hashText } from '../trace/hash';
import { budgetedTokens, runningStage } from '../trace/state';
import { newsOfAlarms } from './alarms';
import { Transcript } from './conversation';
import type { Desk } from './desk';
import { newsOfEdits } from './edits';
import { TOOLS, callTool, recordResult } from './gate';
import { nextStage } from './progress';
import { briefing, systemPrompt } from './prompt';
import { endFollowUp } from './stages';

/** A conversation is compacted at this share of the model's window, or this many tokens. */
const COMPACT = { share: 0.75, tokens: 150_000 };
/** The run ends after this many turns in a row without a usable tool call, or without progress. */
const PATIENCE = { unusable: 4, fruitless: 25 };

export const NOT_RUN: Partial<Record<Reply['stop'], string>> = {
  length:
    'Your reply was cut off at the output limit, so nothing in it was run. Write less at a time.',
  invalid: 'Your tool call was malformed, so nothing was run. Try again.',
  refusal: 'The provider stopped this reply, so nothing in it was run.'
};

/** Drives a run with a model until the work is done and the model has given its answer. */
export class ModelLoop {
  private readonly transcript: Transcript;
  private unusable = 0;
  private fruitless = 0;

  constructor(
    private readonly desk: Desk,
    private readonly model: Model,
    private readonly tokenBudget: () => number
  ) {
    this.transcript = new Transcript(desk.log);
  }

  async run(): Promise<void> {
    const { desk, transcript } = this;
    // The model may have given its answer just before the last drive was cut off.
    const last = transcript.endsWithReply() ? transcript.lastReply() : undefined;
    if (last && desk.state().inbox.length === 0 && this.isDone(last)) {
      if (await this.conclude(last.text)) return;
    }
    await this.finishOpenCalls();
    for (;;) {
      const before = desk.state().seq;
      const reply = await this.nextReply();
      if (reply.stop === 'end' && this.isDone(reply)) {
        if (await this.conclude(reply.text)) return;
        continue;
      }
      if (reply.stop === 'refusal') {
        throw new MuseError(
          `${this.model.info.name} declined to go on. Send a message that rewords the request, or choose another model.`
        );
      }
      await this.answer(transcript.openCalls());
      this.checkProgress(before);
    }
  }

  /** Whether the model's answer stands, with nothing more to put to it. */
  private async conclude(answer: string): Promise<boolean> {
    const warnings = await newsOfAlarms(this.desk, true);
    if (warnings) this.prompt(warnings);
    else await endFollowUp(this.desk, answer);
    return !warnings && this.desk.state().inbox.length === 0;
  }

  private isDone(reply: Pick<Reply, 'text' | 'calls'>): boolean {
    if (reply.calls.length > 0) return false;
    const state = this.desk.state();
    // After the stages, the report speaks for a model that has nothing to add.
    const lastStage = state.stages.at(-1);
    const justReported =
      lastStage?.id === 'report' &&
      !state.chat.some(({ seq, from }) => from !== 'muse' && seq > lastStage.seq);
    return !nextStage(state) && (reply.text.trim() !== '' || justReported);
  }

  /** Calls left open by a reload, a stop or a question are carried out, unless the user has spoken since. */
  private async finishOpenCalls(): Promise<void> {
    const { desk } = this;
    const open = this.transcript.openCalls();
    if (desk.state().inbox.length === 0) return this.answer(open);
    const text =
      'The user stopped this call. Any cell that it added is in the notebook, and may not have finished.';
    for (const call of open) recordResult(desk, call, { text, isError: true });
  }

  /** Runs calls in order. Later ones were written before the model saw a failure or a message. */
  private async answer(calls: readonly ToolCall[]): Promise<void> {
    let skip: string | undefined;
    for (const call of calls) {
      if (this.transcript.hasFailedCall()) {
        skip ??= 'Not run, because an earlier call of this turn failed.';
      } else if (call !== calls[0] && this.desk.state().inbox.length > 0) {
        skip = 'Not run, because the user has sent a message. Read it first.';
      }
      if (skip) recordResult(this.desk, call, { text: skip, isError: true });
      else await callTool(this.desk, call);
    }
  }

  private async nextReply(): Promise<Reply> {
    const { desk, model, transcript } = this;
    this.checkBudget();
    const system = systemPrompt(await desk.skills());
    if (this.needsNewConversation(system)) await this.openConversation(system);
    for (;;) {
      // No reply is paid for while the trace cannot keep it.
      await desk.log.flush();
      if (desk.state().inbox.length > 0 || transcript.endsWithReply()) this.prompt();
      const warnings = await newsOfAlarms(desk);
      const news = [newsOfEdits(desk), warnings].filter(Boolean).join('\n\n');
      if (news) this.prompt(news);
      const turns = await transcript.turns();
      desk.show({ doing: 'thinking' });
      const since = Date.now();
      const reply = await model
        .reply(
          { system, tools: TOOLS, turns },
          {
            signal: desk.signal,
            onProgress: said => desk.show({ doing: 'thinking', since, ...said })
          }
        )
        .catch((error: unknown) => {
          const reason = error instanceof ModelError && error.reason;
          if (reason === 'overflow' || (reason === 'history' && turns.length > 1)) return undefined;
          throw error;
        });
      if (reply && reply.stop !== 'overflow') {
        this.record(reply);
        return reply;
      }
      if (!transcript.lastReply()) {
        throw new MuseError(
          `${model.info.name} cannot hold MUSE's instructions in its context window. Choose a model with a larger one, or the built-in analyst.`
        );
      }
      await this.openConversation(system);
    }
  }

  /** Calls that must not run are answered in the same breath, so that no Resume finds them open. */
  private record({ raw, text, thinking, calls, usage, stop }: Reply): void {
    const { desk } = this;
    desk.record('agent', { type: 'reply', raw, text, thinking, calls: [...calls], usage });
    const complaint = NOT_RUN[stop];
    if (!complaint) return;
    for (const call of calls) recordResult(desk, call, { text: complaint, isError: true });
    if (calls.length === 0) this.prompt(complaint);
  }

  private needsNewConversation(system: string): boolean {
    const { provider, id, contextWindow = Infinity } = this.model.info;
    const opening = this.transcript.opening();
    if (opening?.model.provider !== provider || opening.model.id !== id) return true;
    // A model's thinking is bound to the instructions that it had.
    if (opening.system !== hashText(system)) return true;
    const used = Object.values(this.transcript.lastReply()?.usage ?? {}).reduce((a, b) => a + b, 0);
    return used > Math.min(contextWindow * COMPACT.share, COMPACT.tokens);
  }

  private async openConversation(system: string): Promise<void> {
    const { provider, id } = this.model.info;
    const unread = this.transcript.unreadResults();
    const latest = unread && `\n\nThe results of your latest calls:\n${unread}`;
    const text = (await briefing(this.desk)) + latest;
    this.desk.record('muse', {
      type: 'conversation',
      model: { provider, id },
      system: hashText(system),
      briefing: text
    });
  }

  /** Passes on the user's messages with any complaint or news, or else urges the model on. */
  private prompt(complaint?: string): void {
    const state = this.desk.state();
    const stage = runningStage(state);
    const urge = nextStage(state)
      ? `Stage "${stage?.id}" is not complete. Go on with it by calling tools. To put a question to the user, call ask_user.`
      : 'Go on, or give the user your answer.';
    const messages = state.inbox.map(message => `The user says:\n${message}`);
    const text = [complaint, ...messages].filter(Boolean).join('\n\n') || urge;
    this.desk.record('muse', { type: 'prompt', text });
  }

  private checkBudget(): void {
    const budget = this.tokenBudget();
    const used = budgetedTokens(this.desk.state().usage);
    const reached = Math.floor(used / budget) * budget;
    if (reached === 0) return;
    this.desk.ask({
      key: `budget-${reached}`,
      topic: 'budget',
      text: `This run has used its budget of ${reached.toLocaleString('en')} tokens, and is paused so that it costs no more.`,
      options: [{ value: 'continue', label: `Go on for up to ${budget.toLocaleString('en')} more` }]
    });
  }

  private checkProgress(before: number): void {
    const events = this.desk.log.events.slice(before + 1);
    const usable = events.some(
      event => event.type === 'execution-finished' || (event.type === 'result' && !event.isError)
    );
    const fruitful = events.some(
      event =>
        (event.type === 'execution-finished' && event.status === 'ok') ||
        ['stage-completed', 'stage-failed', 'message'].includes(event.type)
    );
    this.unusable = usable || fruitful ? 0 : this.unusable + 1;
    this.fruitless = fruitful ? 0 : this.fruitless + 1;
    const fault =
      (this.unusable >= PATIENCE.unusable &&
        `made no usable tool call in ${this.unusable} turns`) ||
      (this.fruitless >= PATIENCE.fruitless && `made no progress in ${this.fruitless} turns`);
    if (fault) {
      throw new MuseError(
        `${this.model.info.name} ${fault}, so it may be too weak for this job. Choose a more capable model or the built-in analyst, then resume.`
      );
    }
  }
}
