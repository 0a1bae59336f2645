import type { EventOf, TraceEvent } from './events';
import { Draft } from './draft';
import { hashText } from './hash';
import { applyRevision } from './revisions';
import { STAGES, pipelineStage } from './stages';
import { NO_USAGE, type RunState, type StageState, runningStage } from './state';

export function initialState(goal: EventOf<'goal'>): RunState {
  return {
    id: goal.run,
    seq: goal.seq,
    revision: goal.revision,
    goal: goal.text,
    inputs: goal.inputs,
    driver: goal.driver,
    hints: goal.hints,
    status: 'running',
    answers: new Map(),
    inbox: [],
    stages: [],
    cells: new Map(),
    seen: new Map(),
    executions: new Map(),
    files: new Map(),
    reports: new Map(),
    chat: [{ seq: goal.seq, time: goal.time, from: 'user', text: goal.text }],
    usage: NO_USAGE,
    testLooks: 0
  };
}

/** The state after more events. Whatever they do not touch keeps its identity. */
export function reduce(state: RunState, events: readonly TraceEvent[]): RunState {
  const draft = new Draft(state);
  for (const event of events) {
    draft.state.seq = event.seq;
    draft.state.revision = event.revision;
    applyToDialogue(draft, event);
    applyToStages(draft, event);
    applyToWorkspace(draft, event);
    applyRevision(draft, event);
  }
  return draft.state;
}

function awaitsAnswer({ chat }: RunState): boolean {
  return chat.length > 1 && chat.at(-1)!.from === 'user';
}

function applyToDialogue(draft: Draft, event: TraceEvent): void {
  const { state } = draft;
  switch (event.type) {
    case 'message':
      draft.say(event, 'user', event.text);
      // Only a model can read a message.
      if (event.driver === 'builtin') return;
      state.driver = event.driver;
      state.inbox = [...state.inbox, event.text];
      return draft.setStatus('running');
    case 'answer':
      draft.map('answers').set(event.key, event.value);
      if (state.question?.key !== event.key) return;
      if (state.question.topic === 'analysis' || state.question.topic === 'approval') {
        const { topic, text, options, details = [] } = state.question;
        const chosen = options.find(option => option.value === event.value)?.label ?? event.value;
        const answer = topic === 'approval' ? `${chosen}: ${details.join(' ')}` : chosen;
        draft.say(event, 'user', answer, text);
      }
      return draft.setStatus('running');
    case 'correction':
      state.hints = event.hints;
      draft.reopen(STAGES[0].id, event.time);
      return draft.setStatus('running');
    case 'resume':
      state.driver = event.driver;
      if (event.driver === 'builtin') state.inbox = [];
      return draft.setStatus('running');
    case 'stop':
      return draft.setStatus('stopped');
    case 'status':
      return draft.setStatus(event.status, event.message);
    case 'question':
      draft.setStatus('waiting');
      state.question = event.question;
      return;
    case 'prompt':
      state.inbox = [];
      return;
    case 'reply': {
      draft.spend(event.usage);
      draft.think(event.thinking);
      draft.changeRunning(({ unread = [], read = [] }) => ({
        unread: [],
        read: [...read, ...unread.flatMap(id => state.executions.get(id)?.digest ?? [])]
      }));
      // Text beside work is reasoning, unless the user has just spoken.
      const working = event.calls.length > 0 || pipelineStage(runningStage(state)?.id ?? '');
      if (working && !awaitsAnswer(state)) draft.think(event.text);
      else if (event.text.trim()) draft.say(event, 'agent', event.text);
      return;
    }
    case 'thought':
      return draft.think(event.text);
    case 'note':
      return draft.say(event, event.actor, event.text);
    case 'metrics':
      state.metrics = event.metrics;
      return;
    case 'framing':
      state.framing = event.framing;
      return;
    default:
  }
}

function applyToStages(draft: Draft, event: TraceEvent): void {
  const { state } = draft;
  switch (event.type) {
    case 'stage-started': {
      const started: StageState = {
        id: event.stage,
        title: event.title,
        status: 'running',
        seq: event.seq,
        startedAt: event.time,
        retried: false,
        errorsInARow: 0,
        summary: '',
        findings: [],
        reasoning: []
      };
      const earlier = state.stages.findIndex(stage => stage.id === event.stage);
      // What a model said of the earlier attempt holds for as long as the content is the same.
      const { prose, judgement, read } = state.stages[earlier] ?? {};
      state.stages =
        earlier < 0
          ? [...state.stages, started]
          : state.stages.with(earlier, { ...started, prose, judgement, read });
      return;
    }
    case 'stage-retried':
      return draft.changeRunning(() => ({ retried: true, errorsInARow: 0 }));
    case 'stage-completed':
    case 'stage-failed':
      return draft.changeRunning(() => ({
        status: event.type === 'stage-failed' ? 'failed' : 'done',
        endedAt: event.time,
        summary: event.summary,
        findings: event.findings,
        ...('unneeded' in event && { unneeded: event.unneeded })
      }));
    case 'stage-reopened':
      return draft.reopen(event.stage, event.time);
    case 'prose':
    case 'judgement':
      draft.spend(event.usage);
      return draft.changeStages(stage => stage.id === event.stage && { [event.type]: event });
    default:
  }
}

function applyToWorkspace(draft: Draft, event: TraceEvent): void {
  const { state } = draft;
  switch (event.type) {
    case 'cell-written': {
      const { cellId, cellType: type, source, tag, after, callId, seq } = event;
      draft.map('cells').set(cellId, { id: cellId, type, source, tag, after, callId, seq });
      draft.map('seen').set(cellId, hashText(source));
      if (tag.role !== 'step') return;
      return draft.changeRunning(({ reasoning }) => ({
        reasoning: reasoning.map(entry => (entry.cellId ? entry : { ...entry, cellId }))
      }));
    }
    case 'notebook':
      state.notebook = event.name;
      return;
    case 'cell-deleted':
      draft.map('cells').delete(event.cellId);
      draft.map('executions').delete(event.cellId);
      return;
    case 'cell-read':
      draft.map('seen').set(event.cellId, event.hash);
      return;
    case 'execution-started': {
      const { executionId: id, hash, incarnation, callId, replay, seq, time: startedAt } = event;
      const started = { id, hash, incarnation, callId, replay, seq, startedAt, count: null };
      draft.map('executions').set(event.cellId, { ...started, status: 'running' });
      return;
    }
    case 'execution-finished': {
      const started = state.executions.get(event.cellId);
      if (started?.id !== event.executionId) return;
      const { status, count, error, outputs, digest, measured, seq, time: endedAt } = event;
      const finished = {
        ...started,
        status,
        count,
        error,
        outputs,
        digest,
        measured,
        seq,
        endedAt
      };
      draft.map('executions').set(event.cellId, finished);
      if (started.replay || (status !== 'ok' && status !== 'error')) return;
      return draft.changeRunning(stage => ({
        errorsInARow: status === 'ok' ? 0 : stage.errorsInARow + 1,
        unread: state.driver === 'builtin' ? undefined : [...(stage.unread ?? []), event.cellId]
      }));
    }
    case 'file': {
      const { name, hash, size } = event;
      if (event.text !== undefined) draft.map('reports').set(name, event.text);
      else if (state.reports.has(name)) draft.map('reports').delete(name);
      if (hash === null) return void draft.map('files').delete(name);
      // A change that the agent did not make leaves the file with the stage that made it.
      const { stage, cellId } =
        event.actor === 'agent'
          ? { stage: runningStage(state)?.id, cellId: event.cellId }
          : (state.files.get(name) ?? {});
      draft.map('files').set(name, {
        name,
        hash,
        size,
        stage,
        cellId,
        foreign: event.actor !== 'agent' && !event.cellId
      });
      return;
    }
    default:
  }
}
