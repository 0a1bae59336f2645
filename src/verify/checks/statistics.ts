import * as z from 'zod';
import { fact } from '../../monitor/evidence';
import type { CodeCell } from '../../monitor/subject';
import { agrees, type Claim, likeClaim } from '../claims/claim';
import { forecastFigureOf } from '../claims/forecast';
import { readOutputs } from '../claims/outputs';
import type { Snapshot } from '../scratch';
import { type Case, CHANGED, FROM_RAW } from './case';
import { checkForecast } from './forecast';
import { type Finding, inconclusive } from './outcome';
import { type Source, sourcesOf, summariesIn, unstored } from './printed';
import { checkStated } from './stated';
import { storyOf } from './states';
import type { Story, Version } from './story';
import { isCurrent } from './terms';
import { withImports } from './trials';

const cellValue = z.union([z.number(), z.null(), z.string(), z.boolean()]);
const tableSchema = z.object({
  index: z.array(z.unknown()),
  columns: z.array(z.unknown()),
  data: z.array(z.array(cellValue))
});

const labelOf = (label: unknown): string =>
  [label]
    .flat()
    .map(one => (typeof one === 'boolean' ? (one ? 'True' : 'False') : String(one ?? 'NaN')))
    .join(' ');
const isLabel = (label: unknown, shown: string): boolean =>
  labelOf(label).replace(/\s+/g, ' ') === shown.replace(/\s+/g, ' ') ||
  (typeof label === 'number' && shown !== '' && Number(shown) === label);

/** The value at a claim's place in a result. */
function valueAt(
  result: unknown,
  { row, column }: Claim,
  { nth, tabled }: Source
): number | undefined {
  if (typeof result === 'number') return tabled ? undefined : result;
  if (Array.isArray(result)) return nth === undefined ? undefined : (result[nth] as number);
  const { index = [], columns = [], data = [] } = tableSchema.safeParse(result).data ?? {};
  const only = (labels: unknown[], shown = ''): number => {
    const found = labels.flatMap((label, at) => (isLabel(label, shown) ? [at] : []));
    return found.length === 1 ? found[0]! : -1;
  };
  const value = data[only(index, row)]?.[columns.length === 1 ? 0 : only(columns, column)];
  return typeof value === 'number' ? value : undefined;
}

/** The name under which a replay keeps a variable that the notebook goes on to change. */
const keptAs = ({ name, until }: Version): string =>
  until === undefined ? name : `${name}_before_${until}`;

/** Cells that also keep a copy of each of these variables, just before it changes. */
function keeping(
  cells: readonly CodeCell[],
  { steps }: Story,
  versions: readonly Version[]
): CodeCell[] {
  const changed = [...new Set(versions)]
    .filter(({ until }) => until !== undefined)
    .sort((a, b) => b.until! - a.until!);
  return cells.map(cell => {
    let { source } = cell;
    for (const version of changed) {
      const { chapter, start } = steps[version.until!]!;
      const copy = `${keptAs(version)} = __import__("copy").deepcopy(${version.name})\n`;
      if (chapter.cellId === cell.id) source = source.slice(0, start) + copy + source.slice(start);
    }
    return { ...cell, source };
  });
}

interface Recomputed extends Omit<Finding, 'summary'> {
  readonly value: number;
  readonly holds: boolean;
}

async function recompute(
  work: Case,
  snapshot: Snapshot,
  claim: Claim,
  sources: readonly Source[]
): Promise<Recomputed | undefined> {
  const found: Recomputed[] = [];
  for (const source of sources) {
    const { code } = unstored(source, keptAs)!;
    const tabled = `result = ${code}\npd.DataFrame(result).to_dict("split") if hasattr(result, "iloc") else result`;
    const cell = {
      title: 'Work the figure out again from the rows',
      code: source.tabled ? withImports(tabled) : code
    };
    const result = valueAt(await work.value(snapshot, cell), claim, source);
    if (result === undefined) continue;
    // A program may have multiplied by 100 itself, and printed the sign as text.
    const value = claim.figure.percent && /\b100\b/.test(code) ? result / 100 : result;
    found.push({
      value,
      holds: agrees(claim, value, true),
      claimed: claim.figure.text,
      recomputed: likeClaim(claim, value),
      evidence: [
        fact('The figure is worked out here.', { cellId: work.origin.cell!.id, line: source.line })
      ]
    });
  }
  return found.find(({ holds }) => holds) ?? found[0];
}

const verdictOf = (
  { claimed, recomputed, evidence }: Recomputed,
  verdict: Finding['verdict'],
  summary: string
): Finding => ({ claimed, recomputed, evidence, verdict, summary });
const passed = (found: Recomputed): Finding =>
  verdictOf(
    found,
    'passed',
    `Working it out again from the rows gives ${found.recomputed}, as claimed.`
  );

/** Works a count, a mean or a share out again from the rows. */
export async function checkStatistic(work: Case, claim: Claim): Promise<Finding> {
  const { origin, replayer } = work;
  if (!origin.printed) {
    const figure = forecastFigureOf(claim);
    return figure ? checkForecast(work, claim, figure) : checkStated(work, claim);
  }
  const cellId = origin.cell!.id;
  let live: Recomputed | undefined;
  for (const { snapshot, story, shown } of await work.liveStates()) {
    const sources = sourcesOf(story, shown.get(cellId), claim).filter(one =>
      isCurrent(unstored(one)!)
    );
    live ??= await recompute(work, snapshot, claim, sources);
  }
  if (live?.holds) return passed(live);

  const claimed = claim.figure.text;
  const lost = inconclusive('MUSE could not follow how the notebook came to this number.', {
    claimed
  });
  const cells = replayer.through([cellId]);
  const story = storyOf(cells);
  const { chapter } = story.steps.at(-1)!;
  // What is made and changed within one statement has no moment at which to copy it.
  const canKeep = ({ from, until = Infinity }: Version): boolean => from >= 0 && from < until;
  const sources = sourcesOf(story, chapter, claim).filter(one =>
    unstored(one)!.rests.every(each => each.until === undefined || canKeep(each))
  );
  if (sources.length === 0) return lost;
  // The same for every number of the cell, so that they share one replay.
  const kept = summariesIn(story, chapter).flatMap(
    one => unstored(one)?.rests.filter(canKeep) ?? []
  );
  const replayed = await replayer.replay(
    keeping(cells, story, kept),
    work.options.fromRaw ? FROM_RAW : CHANGED
  );
  const found = await recompute(work, replayed.snapshot, claim, sources);
  if (found?.holds) return passed(found);
  const isPrintedAgain = readOutputs(replayed.outputs.get(cellId) ?? []).claims.some(
    ({ around, figure }) => around === claim.around && figure.text === claimed
  );
  if (!found || isPrintedAgain) return lost;
  const summary = `Worked out again from the rows, this is ${found.recomputed}, not ${claimed}.`;
  return live?.value === found.value
    ? verdictOf(found, 'failed', summary)
    : verdictOf(
        found,
        'inconclusive',
        `${summary} But the cells or the data may have changed since the notebook ran, or it may draw rows at random.`
      );
}
