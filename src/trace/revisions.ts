import type { Draft } from './draft';
import type { EventOf, Hints, TraceEvent } from './events';
import type { RunState } from './state';
import type { Figure } from './steering';

/** The events that begin a new revision of the run. */
export const NEW_REVISION: readonly string[] = ['correction', 'revised', 'repaired', 'rewound'];

export const scoresTest = (figures: readonly Figure[]): boolean =>
  figures.some(({ kind }) => kind === 'test');

/** The run's hints with these added. A metric for one target may make no sense for another. */
export function withHints({ hints: earlier, framing }: RunState, hints: Hints): Hints {
  const retargeted = hints.target !== undefined && hints.target !== framing?.target;
  return { ...earlier, ...(retargeted && { metric: undefined }), ...hints };
}

/** The change from `base` to `changed`, made to `now` instead. Lists keep what either added. */
export function rebased(base: Hints, changed: Hints, now: Hints): Hints {
  const differs = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);
  const names = Object.keys({ ...base, ...changed }) as (keyof Hints)[];
  const own = names.filter(name => differs(base[name], changed[name]));
  const hints: Hints = { ...now, ...Object.fromEntries(own.map(name => [name, changed[name]])) };
  for (const name of ['exclude', 'keep'] as const) {
    if (!own.includes(name) || !differs(base[name], now[name])) continue;
    const [was, wanted, present] = [base[name] ?? [], changed[name] ?? [], now[name] ?? []];
    hints[name] = [...new Set([...present, ...wanted])].filter(
      one => !was.includes(one) || (wanted.includes(one) && present.includes(one))
    );
  }
  return hints;
}

export function applyRevision(draft: Draft, event: TraceEvent): void {
  const { state } = draft;
  switch (event.type) {
    case 'revised':
      draft.say(event, 'user', event.text);
      state.driver = event.driver;
      state.hints = event.hints ?? state.hints;
      if (event.driver === 'builtin') state.inbox = [];
      else if (event.handOff) state.inbox = [...state.inbox, event.handOff];
      if (event.stage) draft.reopen(event.stage, event.time);
      return draft.setStatus('running');
    case 'repaired':
      draft.say(event, 'user', event.text);
      if (event.stages.includes('modeling')) state.metrics = undefined;
      return draft.changeStages(
        ({ id }) => event.stages.includes(id) && { summary: '', findings: [], prose: undefined }
      );
    case 'previewed':
      if (scoresTest(event.preview.after)) state.testLooks++;
      return;
    case 'version-kept':
      if (event.superseded && scoresTest(event.figures)) state.testLooks++;
      return;
    default:
  }
}

/** The events in force after event `seq`: all but those that a rewind has undone by then. */
export function lineOf(events: readonly TraceEvent[], seq: number): TraceEvent[] {
  const line: TraceEvent[] = [];
  for (let at = seq; at >= 0;) {
    const event = events[at]!;
    line.push(event);
    at = event.type === 'rewound' ? event.to : at - 1;
  }
  return line.reverse();
}

/** What was spent, agreed to and seen of the test rows cannot be taken back. */
export function rewind(then: RunState, now: RunState, event: EventOf<'rewound'>): RunState {
  const { usage, testLooks, notebook } = now;
  const agreed = [...now.answers].filter(([key]) => /^(consent |budget-)/.test(key));
  const state: RunState = {
    ...then,
    ...(then.status === 'running' && {
      status: 'paused',
      statusMessage: 'The analysis was taken back to here. Resume goes on from this point.'
    }),
    usage,
    testLooks,
    notebook,
    seq: event.seq,
    revision: event.revision,
    answers: new Map([...then.answers, ...agreed])
  };
  const { undone } = event;
  if (!undone) return state;
  const stands = (cellId = ''): boolean => now.executions.has(cellId) && !undone.includes(cellId);
  const isRewritten = (id: string): boolean => now.cells.get(id)?.seq !== then.cells.get(id)?.seq;
  const stages = then.stages.map(stage => {
    const later = now.stages.find(({ id, seq }) => id === stage.id && seq === stage.seq);
    // Since then a model may have reviewed an earlier stage, or a repair may have outdated it.
    return stage.status === 'done' && later?.status === 'done' ? later : stage;
  });
  const files = [...now.files].filter(([, file]) => file.foreign || stands(file.cellId));
  // A report that a repair has outdated since then is not brought back.
  const remains = ([name]: [string, unknown]): boolean => now.files.has(name);
  return {
    ...state,
    stages,
    driver: now.driver,
    hints: now.hints,
    cells: now.cells,
    seen: new Map([...then.seen, ...[...now.seen].filter(([id]) => isRewritten(id))]),
    executions: new Map([...now.executions].filter(([cellId]) => stands(cellId))),
    files: new Map([...[...then.files].filter(remains), ...files]),
    reports: new Map([
      ...[...then.reports].filter(remains),
      ...[...now.reports].filter(([name]) => files.some(([kept]) => kept === name))
    ])
  };
}
