import type { EventOf, TraceEvent } from '../../trace/events';
import type { TraceLog } from '../../trace/log';
import { type Preview, STEERING_PAYLOADS } from '../../trace/steering';
import type { RevisionView, SteeringView, VersionView } from '../steering-view';

export interface Entry {
  readonly started: EventOf<'revision-started'>;
  readonly view: RevisionView;
  /** Once it is applied, the cells that it outdated and did not run again. */
  readonly left?: readonly string[];
}

/** What the traces hold of revisions and versions. What has no recorded end, and no writer, was cut off. */
export interface Ledger {
  readonly entries: readonly Entry[];
  readonly versions: readonly VersionView[];
  /** The revision that the agent is carrying out. */
  readonly open?: Entry;
  /** What had to be run again before the agent could begin it. */
  readonly remarks?: string;
  /** The ids of the revisions whose end is recorded. */
  readonly ended: ReadonlySet<string>;
  readonly moving?: SteeringView['moving'];
}

const CUT_OFF = 'It was cut off half way. Undo brings the earlier version back.';

const ELSEWHERE = { message: 'Another tab is working on it', elsewhere: true } as const;
/** Work that was under way before one of these is so no longer. */
const FRESH_STARTS = ['version-kept', 'goal', 'resume', 'message', 'answer', 'correction'];

const sifted = new WeakMap<TraceLog, { last?: TraceEvent; kept: TraceEvent[] }>();

/** The few events that bear on the ledger. Each is looked at once, unless another writer replaces some. */
function eventsOf(log: TraceLog): TraceEvent[] {
  const { events } = log;
  const known = sifted.get(log);
  const { last, kept } =
    known?.last && events[known.last.seq] === known.last ? known : { last: undefined, kept: [] };
  const added = events
    .slice((last?.seq ?? -1) + 1)
    .filter(({ type }) => type in STEERING_PAYLOADS || FRESH_STARTS.includes(type));
  const now = { last: events.at(-1), kept: [...kept, ...added] };
  sifted.set(log, now);
  return now.kept;
}

/** The first log is the notebook's own, which holds no run. Another tab may be `writing` one. */
export function readLedger(logs: readonly TraceLog[], writing: boolean): Ledger {
  const entries = new Map<string, Entry>();
  const versions = new Map<string, VersionView & { inForce: ReadonlySet<string> }>();
  const previews = new Map<string, Preview>();
  const ended = new Set<string>();
  let inForce: ReadonlySet<string> = new Set();
  let carrier: string | undefined;
  let remarks: string | undefined;
  let open: string | undefined;
  let moving: Ledger['moving'];
  const events = logs.flatMap(eventsOf);
  const liveFrom = writing
    ? events.findLastIndex(({ type }) => FRESH_STARTS.includes(type))
    : Infinity;
  for (const [at, event] of events.entries()) {
    const live = at > liveFrom;
    switch (event.type) {
      case 'version-kept': {
        const { version: id, time, title, figures } = event;
        versions.set(id, { id, time, title, figures, inForce });
        open = moving = undefined;
        break;
      }
      case 'goal':
        // A notebook with no run gets one for its revision. Any other run is new work.
        if (logs[0]!.id === carrier) carrier = event.run;
        else open = undefined;
        break;
      case 'previewed':
        previews.set(`${event.id} ${event.repair.id}`, event.preview);
        break;
      case 'revision-started': {
        const { id, began: time, revised, cardId, text, repair, handOff, undo } = event;
        const preview = previews.get(`${id} ${repair.id}`);
        const repairs = [{ ...repair, handOff, preview, canPreview: false }];
        const about = { id, time, revised, cardId, text, repairs, chosen: repair.id, undo };
        entries.set(id, {
          started: event,
          view: live
            ? { ...about, status: 'applying', ...ELSEWHERE }
            : { ...about, status: 'stopped', message: CUT_OFF }
        });
        inForce = new Set([...inForce, id]);
        break;
      }
      case 'revision-handed-off':
        open = event.id;
        carrier = event.run;
        remarks = event.message;
        break;
      case 'revision-ended': {
        const { id, status, message, result, left } = event;
        const entry = entries.get(id);
        if (entry)
          entries.set(id, {
            ...entry,
            left,
            view: { ...entry.view, status, message, result, elsewhere: undefined }
          });
        ended.add(id);
        if (open === id) open = undefined;
        break;
      }
      case 'moved': {
        const { status, message, undo, to = '' } = event;
        moving =
          status !== 'working'
            ? { status, message, undo }
            : live
              ? { status, ...ELSEWHERE }
              : { status: 'failed', message: CUT_OFF, undo };
        if (status === 'done') inForce = versions.get(to)?.inForce ?? inForce;
        break;
      }
      default:
    }
  }
  return {
    entries: [...entries.values()].map(({ view, ...entry }) => ({
      ...entry,
      view: inForce.has(view.id) ? view : { ...view, status: 'undone', message: undefined }
    })),
    versions: [...versions.values()].map(({ id, time, title, figures }) => ({
      id,
      time,
      title,
      figures
    })),
    open: entries.get(open ?? ''),
    remarks,
    ended,
    moving
  };
}
