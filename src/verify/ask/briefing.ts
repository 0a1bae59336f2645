import { type Helpers, MOST_IMAGES, masked, plots, scaled } from '../../agent/observation';
import type { Image } from '../../llm/model';
import type { CodeCell } from '../../monitor/subject';
import type { Warning } from '../../monitor/warning';
import type { Card } from '../../summary/card';
import { clip } from '../../summary/content';
import { messageOf } from '../../trace/errors';
import type { Anchor } from '../../trace/inquiry';
import type { Cell } from '../../workspace/notebook';
import { outputText } from '../../workspace/outputs';
import type { AskBench } from './bench';
import { type Focus, cellLine, dependenciesOf, focusOn } from './focus';
import { progressOf } from './progress';

/** The most characters in a briefing, for a model with room to spare. */
export const BRIEFING = 60_000;
const MOST_EARLIER = 6;
export const IMAGE_FILE = /\.(png|jpe?g)$/i;
const TEXT_FILE = /\.(md|txt|json|py|csv|tsv)$/i;

/** An exchange that has ended. */
export interface Earlier {
  readonly anchors: readonly Anchor[];
  readonly said: object;
}

export interface Question {
  readonly text: string;
  readonly anchors: readonly Anchor[];
  readonly earlier: readonly Earlier[];
}

/** Masked in a snapshot. If there is none, it is left to the server, which masks every request. */
export function maskedIfAble(helpers: Helpers, text: string): Promise<string> {
  return masked(helpers, text).catch(() => {
    helpers.signal.throwIfAborted();
    return text;
  });
}

/** As many of the items as fit in so many characters, and a note of how many do not. */
function fitting(items: readonly unknown[], room: number): unknown[] {
  let left = room;
  const kept = items.filter(item => {
    const { length } = JSON.stringify(item);
    return length <= left && (left -= length) >= 0;
  });
  return kept.length < items.length
    ? [...kept, `[${items.length - kept.length} more left out]`]
    : kept;
}

const texts = (lines: readonly { text: string }[]): string[] => lines.map(({ text }) => text);

function warningRecord({
  severity,
  message,
  why,
  evidence,
  repairs,
  cellId,
  line,
  file,
  dismissed
}: Warning): object {
  return {
    severity,
    message,
    why,
    evidence: texts(evidence),
    repairs,
    cell: cellId,
    line,
    file,
    dismissed
  };
}

function cardRecord({ title, status, summary, findings, steps }: Card): object {
  return {
    title: title.text,
    status,
    summary: summary.text,
    findings: texts(findings),
    steps: texts(steps)
  };
}

function cellRecord(bench: AskBench, cell: Cell | CodeCell, room: number): object {
  const output = outputText(cell.outputs);
  const measured = 'measured' in cell ? cell.measured : undefined;
  const facts = Object.entries(measured ?? {}).flatMap(([kind, all]) =>
    [all].flat().map(one => ({ [kind]: one }))
  );
  return {
    id: cell.id,
    type: cell.type,
    title: cellLine(bench, cell).text,
    finishedRunning: cell.type === 'code' ? cell.executionCount !== null : undefined,
    source: clip(cell.source, room * 0.5),
    output: clip(output, room * 0.3) || undefined,
    measured: facts.length > 0 ? fitting(facts, room * 0.3) : undefined
  };
}

/** The anchors' own files, and the reports that their cards name. */
async function fileRecords(
  bench: AskBench,
  foci: readonly Focus[],
  room: number
): Promise<object[]> {
  const reports = foci.flatMap(({ card }) =>
    (card?.files ?? []).flatMap(({ links }) =>
      links.flatMap(link => (link.type === 'file' && link.path.endsWith('.md') ? link.path : []))
    )
  );
  const paths = [...new Set([...foci.flatMap(({ paths }) => paths), ...reports])].slice(0, 12);
  const share = (room * 0.8) / Math.max(1, paths.filter(path => TEXT_FILE.test(path)).length);
  const record = async (path: string): Promise<object> => {
    const { content, hash, more } = await bench.peek(TEXT_FILE.test(path) ? 'start' : 'hash', path);
    if (content === undefined)
      return hash ? { path, text: 'read_file shows it' } : { path, missing: true };
    const table = /\.[ct]sv$/i.test(path);
    const start = table ? content.split('\n', 6).join('\n') : content;
    return { path, [table || more ? 'start' : 'text']: clip(start, share) };
  };
  return Promise.all(
    paths.map(path => record(path).catch((error: unknown) => ({ path, problem: messageOf(error) })))
  );
}

/** An image file at a size fit for a model. Undefined if there is no such file. */
export async function imageIn(bench: AskBench, path: string): Promise<Image[] | undefined> {
  const { 'image/png': data } = await bench.peek('image', path);
  const mime = /png$/i.test(path) ? 'image/png' : 'image/jpeg';
  return data ? scaled(bench, { mime, data }) : undefined;
}

/** The anchors' first plots, and where each is from. */
async function picturesOf(
  bench: AskBench,
  foci: readonly Focus[]
): Promise<{ from: string; image: Image }[]> {
  const sources = new Map<string, () => Promise<Image[] | undefined>>();
  for (const { anchor, cells, paths } of foci) {
    for (const path of paths.filter(path => anchor.type !== 'card' && IMAGE_FILE.test(path))) {
      sources.set(`file:${path}`, () => imageIn(bench, path).catch(() => []));
    }
    for (const { id, outputs } of anchor.type === 'file' ? [] : cells) {
      sources.set(`cell:${id}`, async () => (await plots(bench, outputs)).images);
    }
  }
  const pictures = [];
  for (const [from, load] of sources) {
    if (pictures.length >= MOST_IMAGES) break;
    pictures.push(...((await load()) ?? []).map(image => ({ from, image })));
  }
  return pictures.slice(0, MOST_IMAGES);
}

/** The run's data and results, by their paths from the notebook's folder. */
export function runFiles(bench: AskBench): string[] {
  return bench
    .subject()
    .runs.flatMap(({ dir, state }) => [
      ...state.inputs,
      ...[...state.files.keys()].map(name => `${dir}/${name}`)
    ]);
}

/** All that a question is about, as JSON in about `room` characters. */
export async function briefingOf(
  bench: AskBench,
  { anchors, earlier }: Question,
  room: number
): Promise<{ text: string; images: Image[] }> {
  const subject = bench.subject();
  // A follow-up that points at nothing may be about what the last exchange pointed at.
  const about = anchors.length > 0 ? anchors : (earlier.at(-1)?.anchors ?? []);
  const foci = about.map(anchor => focusOn(bench, anchor));
  const ids = new Set(foci.flatMap(({ cells }) => cells.map(({ id }) => id)));
  const own = subject.cells
    .filter(({ id }) => ids.has(id))
    .map(cell => subject.code.find(({ id }) => id === cell.id) ?? cell);
  const upstream = dependenciesOf(subject, own);
  const cellRecords = (cells: readonly Cell[], share: number, least: number): unknown[] =>
    fitting(
      cells.map(cell =>
        cellRecord(bench, cell, Math.max(least, (room * share * 0.8) / cells.length))
      ),
      room * share
    );
  const near = new Set([...ids, ...upstream.map(({ id }) => id)]);
  const warnings = new Set([
    ...foci.flatMap(({ warnings }) => warnings),
    ...bench.warnings().filter(({ cellId }) => near.has(cellId)),
    ...bench.warnings().filter(({ severity }) => severity !== 'note')
  ]);
  // A question that points at nothing may also be a new one, most likely about the latest work.
  const latest = anchors.length > 0 ? [] : bench.cards().toReversed();
  const cards = [...foci.flatMap(({ card }) => card ?? []), ...latest];
  const state = subject.runs.at(-1)?.state;
  const pictures = await picturesOf(bench, foci);
  const record = {
    goal: state && clip(state.goal, 1000),
    progress: fitting(texts(progressOf(bench)), room * 0.03),
    [anchors.length > 0 ? 'pointedAt' : 'pointedAtEarlier']: fitting(
      foci.map(({ anchor, gone, cells }) => ({
        ...anchor,
        selection:
          anchor.selection &&
          clip(
            `${anchor.selection.before}⟦${anchor.selection.text}⟧${anchor.selection.after}`,
            1500
          ),
        column: anchor.selection?.column,
        cells: cells.map(({ id }) => id),
        noLongerThere: gone || undefined
      })),
      room * 0.06
    ),
    attachedImages: pictures.map(({ from }) => from),
    cards: fitting([...new Set(cards)].map(cardRecord), room * (foci.length > 0 ? 0.07 : 0.3)),
    cells: cellRecords(own, 0.27, room * 0.04),
    cellsTheyBuildOn: cellRecords(upstream, 0.15, room * 0.04),
    warnings: fitting([...warnings].map(warningRecord), room * 0.07),
    files: fitting(await fileRecords(bench, foci, room * 0.12), room * 0.12),
    allCells: fitting(
      subject.code.map(cell => `${cell.id}: ${cellLine(bench, cell).text}`),
      room * 0.06
    ),
    allFiles: fitting(runFiles(bench), room * 0.03),
    earlierExchanges: fitting(
      earlier
        .slice(-MOST_EARLIER)
        .toReversed()
        .map(({ anchors, said }) => ({ about: anchors.map(({ label }) => label), ...said })),
      room * 0.14
    ).reverse()
  };
  return {
    text: await maskedIfAble(bench, JSON.stringify(record)),
    images: pictures.map(({ image }) => image)
  };
}
