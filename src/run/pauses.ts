import { nextStage } from '../agent/progress';
import type { Approval } from '../llm/setup';
import { alarmsAmong } from '../monitor/warning';
import type { EventBody } from '../trace/events';
import type { TraceLog } from '../trace/log';
import type { Host } from './host';
import type { Monitor } from './monitor';

/** Decides when one drive pauses. That is only ever between tool calls, so no work is lost. */
export class Pauses {
  /** Why a pause is due at the next such moment. */
  asked?: string;
  /** The administrator's, which hold whatever the user's settings. */
  required: readonly Approval[] = [];
  private endedStage?: string;
  /** The warnings that the user had seen when they let this drive begin. */
  private known: ReadonlySet<string> = new Set();

  constructor(private readonly around: { host: Host; log: TraceLog; monitor: Monitor }) {}

  /** To be awaited before the drive changes anything. */
  async begin(): Promise<void> {
    const { checks } = await this.around.monitor.checked();
    this.known = new Set(alarmsAmong(checks.warnings).map(({ key }) => key));
  }

  /** Why the run pauses after this event, if it does. */
  after(event: EventBody): string | undefined {
    if (event.type === 'stage-completed' || event.type === 'stage-failed') {
      this.endedStage = event.stage;
    }
    if (event.type === 'reply' && event.calls.length > 0) return this.asked;
    if (event.type !== 'result') return undefined;
    const { endedStage } = this;
    this.endedStage = undefined;
    return this.asked ?? (endedStage && this.afterStage(endedStage));
  }

  private afterStage(id: string): string | undefined {
    const { host, log, monitor } = this.around;
    if (!nextStage(log.state!)) return undefined;
    const pause = (approval: Approval, chosen?: boolean): string | undefined => {
      const paused = `Paused after “${log.state!.stages.find(stage => stage.id === id)!.title}”`;
      if (this.required.includes(approval)) return `${paused}, as your administrator requires`;
      return chosen && host.attended ? paused : undefined;
    };
    const alarmed = pause('serious-warning', host.settings().pauseOnHigh);
    const alarm =
      alarmed && alarmsAmong(monitor.checks.warnings).find(({ key }) => !this.known.has(key));
    if (alarm) return `${alarmed}, because of a serious warning. ${alarm.message}`;
    const paused = pause('stage', host.settings().pauseAfterStage);
    return paused && `${paused}. Resume starts the next stage.`;
  }
}
