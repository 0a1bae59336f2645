import { requireOwnFolder } from '../agent/bounds';
import { Waiting } from '../agent/context';
import type { Desk } from '../agent/desk';
import { type Skills, loadSkills } from '../agent/skills';
import { attachProbes } from '../monitor/probes';
import { alarmsAmong } from '../monitor/warning';
import { MuseError } from '../trace/errors';
import type { EventBody, Question } from '../trace/events';
import { LIMITS, tooManyCells, TRACE_FULL } from '../trace/limits';
import type { TraceLog } from '../trace/log';
import { type Work, finish, inSlices } from '../trace/slices';
import type { RunState } from '../trace/state';
import { uncheckableIn } from '../verify/proofread';
import { ABANDONED } from '../workspace/kernel';
import type { Host } from './host';
import { agreedSkills } from './local-skills';
import type { Monitor } from './monitor';
import { placeOf } from './place';
import { beside } from './renaming';

export interface DeskOptions extends Pick<Desk, 'signal' | 'show' | 'revise'> {
  readonly host: Host;
  readonly log: TraceLog;
  readonly dir: string;
  readonly monitor: Monitor;
  /** Whether this page has let go of the run, and may record no more. */
  isAbandoned(): boolean;
  onRecord?(event: EventBody): void;
}

export async function openDesk(options: DeskOptions): Promise<Desk> {
  const { host, log, dir, monitor, signal, show, revise, onRecord } = options;
  const { requiredApprovals: required } = await host.server.catalog.setup.policy();
  const files = host.files(signal);
  const home = await files.home({ id: log.id, folder: beside(host.notebook.path, dir) });
  const locate = (path: string): string =>
    home && !/^(\/|\w:)/.test(path) ? `${home}/${path}` : path;
  const state = (): RunState =>
    home ? { ...log.state!, inputs: log.state!.inputs.map(locate) } : log.state!;
  let marked: Promise<void> | undefined;
  let skills: Promise<Skills> | undefined;
  const trace = { events: 0, bytes: 0 };
  function* weighing(): Work<number> {
    for (const event of log.events.slice(trace.events)) {
      trace.events++;
      yield void (trace.bytes += new TextEncoder().encode(JSON.stringify(event)).length);
    }
    return trace.bytes;
  }
  await inSlices(weighing(), host.breathe);
  /** Asked before each tool call, so that a limit never cuts one short. */
  const expectRoom = (): void => {
    const refusal =
      finish(weighing()) > LIMITS.traceBytes
        ? TRACE_FULL
        : tooManyCells(host.notebook.cells().length);
    if (refusal) throw new MuseError(refusal);
  };
  const findSkills = async (): Promise<Skills> => {
    const found = await host.server.skills(placeOf(host.notebook.path).parent);
    return loadSkills([...found.own, ...(await agreedSkills(desk, found.beside))]);
  };
  const desk: Desk = {
    notebook: host.notebook,
    kernel: host.kernel,
    attended: host.attended,
    required,
    files,
    runDir: locate(dir),
    signal,
    log,
    rebuilt: new Set(),
    probes: {
      // The analysis is worth more than the measurements of it.
      attach: async () =>
        void (await Promise.allSettled([marked, attachProbes(host.kernel, signal)])),
      take: cell =>
        monitor.measurements.collect(signal).then(
          () => monitor.measurements.of(cell),
          () => undefined
        ),
      // The next cell waits only until the snapshot is queued ahead of it.
      mark: () => void (marked = host.attended ? host.scratchpad.mark() : undefined)
    },
    state,
    codeOf: cell => monitor.codeOf(cell),
    alarms: async thorough => {
      if (thorough) monitor.refresh();
      const { checks, everyWarning } = await monitor.checked();
      return alarmsAmong(thorough ? everyWarning : checks.warnings);
    },
    uncheckable: report => uncheckableIn(report, state()),
    skills: () => (skills ??= findSkills()),
    show,
    revise,
    ask: question => answerTo(question, state()),
    record: (actor, event) => {
      if (options.isAbandoned()) throw ABANDONED;
      if (event.type === 'call') expectRoom();
      log.append(actor, event);
      onRecord?.(event);
    }
  };
  await requireOwnFolder(desk);
  return desk;
}

function answerTo(question: Question, state: RunState): string {
  const answer = state.answers.get(question.key);
  const { options } = question;
  if (
    answer === undefined ||
    (options.length > 0 && !options.some(({ value }) => value === answer))
  ) {
    throw new Waiting(question);
  }
  return answer;
}
