import { MuseError } from '../trace/errors';
import type { TraceLog } from '../trace/log';
import type { Notebook } from '../workspace/notebook';
import { placeOf } from './place';

/** Whether the trace came from elsewhere, and the user has not said since that they trust it. */
export function isUntrusted({ foreign, events }: TraceLog): boolean {
  return foreign !== undefined && !events.slice(foreign.lines).some(e => e.type === 'trusted');
}

/** Such a trace holds code, open tool calls and earlier versions, none of which the user has seen. */
export function requireTrust(log: TraceLog, notebook: Notebook): void {
  if (!log.foreign) return;
  // Only the last run is ever taken up, and a new analysis has to be a way past this refusal.
  const inputs = notebook.metadata()?.runs.at(-1)?.id === log.id ? log.state?.inputs : [];
  const stray = inputs?.find(path => leavesRoot(placeOf(notebook.path).parent, path));
  if (stray !== undefined) {
    throw new MuseError(
      `This analysis came from elsewhere, and reads ${stray}, which is outside Jupyter's folder. Put your copy of that file beside the notebook, and start a new analysis.`
    );
  }
  if (isUntrusted(log)) {
    throw new MuseError(
      'This analysis was made by someone else or on another computer, so nothing was run. Press “I trust it” first, or start a new one.'
    );
  }
}

function leavesRoot(folder: string, path: string): boolean {
  let depth = 0;
  const climbs = (part: string): boolean =>
    (depth += part === '..' ? -1 : part === '.' || part === '' ? 0 : 1) < 0;
  return /^([/\\~]|\w:)/.test(path) || (folder + path).split(/[/\\]/).some(climbs);
}
