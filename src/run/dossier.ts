import type { CheckResult, Warning } from '../monitor/warning';
import type { Card } from '../summary/card';
import { missingPlotsOf, type Picture, pictureOf, type Plot, plotsOf } from '../summary/plots';
import { fileName } from '../summary/words';
import { MuseError, messageOf } from '../trace/errors';
import type { Driver, TraceEvent } from '../trace/events';
import { STAGES } from '../trace/stages';
import { inertOutputs } from '../workspace/inert';
import type { Cell } from '../workspace/notebook';
import { outputText } from '../workspace/outputs';
import { discreet } from './discretion';
import type { Host } from './host';
import type { VerificationView } from './inquiry-view';
import type { Archive } from './inquiry/archive';
import {
  type Comparison,
  type Overview,
  analysisIn,
  comparisonOf,
  isEditedSince,
  overviewOf
} from './overview';
import { placeOf } from './place';
import type { RevisionView, VersionView } from './steering-view';
import type { Apart, RunView, Session } from './view';

export interface Findings {
  readonly markdown: string;
  /** The run's own images that it shows, by the name that it gives them. */
  readonly pictures: readonly (Picture & { readonly name: string })[];
  /** It is not as the analysis left it. */
  readonly edited: boolean;
}

export interface ShownCell extends Pick<Cell, 'id' | 'type' | 'source'> {
  /** Without the plots, which are on the card. */
  readonly outputs: readonly { readonly text: string; readonly html?: string }[];
}

/** All that a report to share holds, as plain data without secrets or absolute paths. */
export interface Dossier extends Overview {
  readonly name: string;
  readonly time: number;
  readonly run?: Pick<RunView, 'status' | 'unsaved'> & {
    readonly goal: string;
    readonly inputs: readonly string[];
    readonly driver: Driver;
    readonly failedStages: readonly string[];
    /** A person has changed code that its scores came from. */
    readonly edited: boolean;
  };
  readonly apart?: Apart;
  readonly untrusted?: boolean;
  /** The final report, or why it cannot be read. */
  readonly findings?: Findings | { readonly problem: string };
  readonly comparison?: Comparison;
  readonly cards: readonly (Card & {
    readonly stale: boolean;
    readonly plots: readonly Plot[];
    /** The library or the format of each plot that cannot be shown. */
    readonly missingPlots: readonly string[];
  })[];
  readonly cells: readonly ShownCell[];
  /** `answer` is the agent's reason for leaving it. */
  readonly warnings: readonly (Warning & { readonly answer?: string })[];
  /** The warnings that are gone, each with its repair unless the agent made that unasked. */
  readonly repaired: readonly { readonly message: string; readonly repair?: string }[];
  readonly unchecked: CheckResult['unchecked'];
  readonly rulesOff: number;
  readonly verifications: readonly VerificationView[];
  readonly revisions: readonly (Pick<RevisionView, 'id' | 'time' | 'text' | 'status' | 'result'> & {
    readonly repair?: string;
  })[];
  /** Those that no revision accounts for: from before a rewind, or a change of the setup. */
  readonly versions: readonly VersionView[];
}

/** A name that cannot lead out of the run's folder. */
const OWN_IMAGE = /\]\((?:\.\/)?((?:[\w-]+\/)*[\w-][\w.-]*\.(?:png|jpe?g))[ )]/gi;

async function readFindings(
  archive: Archive,
  { dir, state }: RunView
): Promise<Dossier['findings']> {
  const { report } = STAGES.at(-1)!;
  try {
    const { content, hash, outside } = await archive.peek('text', `${dir}/${report}`);
    if (outside) return { problem: `${report} is a link to a file outside the notebook’s folder.` };
    if (content === undefined)
      return state.files.has(report) ? { problem: `${report} is missing.` } : undefined;
    const pictures = [];
    for (const name of new Set([...content.matchAll(OWN_IMAGE)].map(([, name]) => name!))) {
      const image = await archive.peek('image', `${dir}/${name}`).catch(() => undefined);
      const base64 = !image?.outside && image?.['image/png'];
      // A file that is no image must not travel under the name of one.
      if (!base64 || !/^(?:iVBORw0KGg|\/9j\/)/.test(base64)) continue;
      pictures.push({ name, base64, mime: base64.startsWith('/') ? 'image/jpeg' : 'image/png' });
    }
    const own = state.files.get(report);
    return { markdown: content, pictures, edited: own?.hash !== hash || !!own?.foreign };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

function shownCell({ id, type, source, outputs }: Cell): ShownCell {
  const shown = inertOutputs(outputs.filter(output => !pictureOf(output))).flatMap(output => {
    const text = outputText([output]);
    const html = 'data' in output ? (output.data['text/html'] as string | undefined) : undefined;
    return text === '' ? [] : { text, html };
  });
  return { id, type, source, outputs: shown };
}

function settle(
  warnings: readonly Warning[],
  revisions: readonly RevisionView[],
  events: readonly TraceEvent[]
): Pick<Dossier, 'warnings' | 'repaired'> {
  const answers = new Map(
    events.flatMap(event => (event.type === 'alarm-settled' ? [[event.key, event.reason]] : []))
  );
  const repaired = new Map<string, Dossier['repaired'][number]>();
  for (const event of events) {
    if (event.type === 'alarm-told' && answers.has(event.key) && !answers.get(event.key))
      repaired.set(event.key, { message: event.message });
  }
  for (const revision of revisions) {
    const { revised, status, result, text: message } = revision;
    if (revised.type === 'warning' && status === 'applied' && result?.warningGone)
      repaired.set(revised.key, { message, repair: repairOf(revision) });
  }
  // One that has come back, or was only dismissed, is not repaired.
  for (const { key } of warnings) repaired.delete(key);
  return {
    warnings: warnings.map(warning => ({ ...warning, answer: answers.get(warning.key) })),
    repaired: [...repaired.values()]
  };
}

function repairOf({ repairs, chosen }: RevisionView): string | undefined {
  return repairs.find(({ id }) => id === chosen)?.title;
}

/** It only reads: no cell runs, and no model is called. */
export async function dossierOf(session: Session, host: Host, archive: Archive): Promise<Dossier> {
  const { notebook } = host;
  session.recheck();
  // A trace that cannot be read must not pass for one with nothing in it.
  await session.load();
  if (session.view.problem) throw new MuseError(session.view.problem);
  const analysis = (): RunView | undefined =>
    session.view.runs.find(({ state }) => state === analysisIn(session.view.runs));
  const first = analysis();
  const findings = first && (await readFindings(archive, first));
  // After the reading, so that a report which has just been edited cannot keep its verdicts.
  await session.inquiry.refresh();
  await session.caughtUp();

  const { view } = session;
  if (view.cards.length === 0)
    throw new MuseError('The notebook is empty, so there is nothing to report.');
  const { revisions, versions, staleCellIds } = session.steering.view;
  const run = analysis() ?? view.runs.at(-1);
  const cells = new Map(notebook.cells().map(cell => [cell.id, cell]));
  const applied = revisions.filter(({ undo }) => undo);
  const dossier: Dossier = {
    ...overviewOf(analysis()?.state, view, staleCellIds),
    ...settle(
      view.checks.warnings,
      applied,
      archive.logs().flatMap(({ line }) => line)
    ),
    name: placeOf(notebook.path).name,
    time: Date.now(),
    run: run && {
      // Later work may have stopped half way, and changed what the analysis found.
      status: view.runs.at(-1)!.status === 'finished' ? run.status : view.runs.at(-1)!.status,
      unsaved: run.unsaved,
      goal: run.state.goal,
      inputs: run.state.inputs.map(fileName),
      driver: run.state.driver,
      edited: isEditedSince(run.state, id => cells.get(id)),
      failedStages: run.state.stages.flatMap(one => (one.status === 'failed' ? one.title : []))
    },
    apart: view.apart,
    untrusted: view.untrusted,
    findings,
    comparison: run && comparisonOf(run.state),
    cards: view.cards.map(card => ({
      ...card,
      stale: card.cellIds.some(id => staleCellIds.includes(id)),
      plots: plotsOf(card, id => cells.get(id)),
      missingPlots: missingPlotsOf(card, id => cells.get(id))
    })),
    cells: [...cells.values()].map(shownCell),
    unchecked: view.checks.unchecked,
    rulesOff: host.settings().rulesOff?.length ?? 0,
    verifications: session.inquiry.exchanges.flatMap(one =>
      one.kind === 'verification' ? { ...one, cells: [] } : []
    ),
    revisions: applied.map(revision => {
      const { id, time, text, status, result } = revision;
      return { id, time, text, status, result, repair: repairOf(revision) };
    }),
    versions: versions.filter(({ id }) => !applied.some(({ undo }) => undo === id))
  };
  return discreet(dossier, texts => host.server.mask(texts));
}
