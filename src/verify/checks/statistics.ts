import * as z from 'zod';
import type { Expression } from '../../dataflow/ast';
import { fact } from '../../monitor/evidence';
import { calledName, receiverOf } from '../../monitor/rules/walk';
import { figures } from '../../summary/numbers';
import { agrees, type Claim, likeClaim } from '../claims/claim';
import { readOutputs } from '../claims/outputs';
import type { Snapshot } from '../scratch';
import { type Case, CHANGED, FROM_RAW } from './case';
import { type Finding, inconclusive } from './outcome';
import { checkStated } from './stated';
import { storyOf } from './states';
import { type Chapter, type Happening, part, type Story, type Term } from './story';
import { isCurrent, versionOf, write, type Written } from './terms';
import { withImports } from './trials';

const SUMS_UP =
  /^(len|count|size|sum|mean|median|std|var|min|max|nunique|quantile|corr|describe|value_counts|agg|aggregate|crosstab|pivot_table)$/;
const WRAPS = /^(round|float|int|abs|DataFrame|Series)$/;

/** Whether a term is a figure about many rows, or arithmetic on such figures. */
function isSummary(term: Term): boolean {
  const { node } = term;
  const holds = (inner?: Expression): boolean =>
    inner !== undefined && isSummary(part(term, inner));
  const all = (nodes: readonly Expression[]): boolean =>
    nodes.some(holds) && nodes.every(one => holds(one) || one.kind === 'constant');
  switch (node.kind) {
    case 'name': {
      const { value, before } = versionOf(term)!;
      const given = value ?? before?.value;
      return given !== undefined && isSummary(given);
    }
    case 'call':
      return (
        SUMS_UP.test(calledName(node)) ||
        holds(receiverOf(node)) ||
        (WRAPS.test(calledName(node)) && holds(node.args[0]))
      );
    case 'attribute':
      return node.name === 'shape' || holds(node.object);
    case 'subscript':
      return holds(node.object);
    case 'binary':
      return all([node.left, node.right]);
    case 'dict':
      return all(node.entries.map(({ value }) => value));
    default:
      return false;
  }
}

/** The fixed text and the fields of what is printed, in order. */
function piecesOf(term: Term): (string | Term)[] {
  const { node } = term;
  const inside = (nodes: readonly Expression[]): (string | Term)[] =>
    nodes.flatMap(one => piecesOf(part(term, one)));
  const filled = (
    text: Expression | undefined,
    field: RegExp,
    values: readonly Expression[]
  ): (string | Term)[] | undefined => {
    const parts =
      text?.kind === 'constant' && typeof text.value === 'string' ? text.value.split(field) : [];
    if (parts.length !== values.length + 1) return undefined;
    return parts.flatMap((fixed, at) => [fixed, ...inside(values.slice(at, at + 1))]);
  };
  const name = calledName(node);
  if (node.kind === 'constant') return [String(node.value)];
  if (node.kind === 'template' || node.kind === 'opaque') return inside(node.parts);
  if (node.kind === 'tuple') return inside(node.items);
  if (node.kind === 'conditional' && node.otherwise.kind === 'constant') return inside([node.body]);
  if (node.kind === 'binary' && node.operator === '%') {
    return (
      filled(
        node.left,
        /%[\d.,]*[dfgs]/,
        node.right.kind === 'tuple' ? node.right.items : [node.right]
      ) ?? [term]
    );
  }
  if (node.kind === 'binary' && node.operator === '+' && /["']/.test(term.source[node.start]!))
    return inside([node.left, node.right]);
  if (node.kind !== 'call') return [term];
  if (/^(print|display|str)$/.test(name)) return inside(node.args);
  if (name === 'to_string') return inside([receiverOf(node)!]);
  return (name === 'format' && filled(receiverOf(node), /\{(?::[^{}]*)?\}/, node.args)) || [term];
}

/** The expression that showed a number. `nth` is its place in a pair such as a table's shape. */
interface Source {
  readonly shown: Happening;
  readonly term: Term;
  readonly nth?: number;
}

const lettersOf = (text: string): string => text.replace(/[^\p{L}]/gu, '');

/** The expressions that may have shown a claim, going by the fixed text around them. */
function sourcesOf(story: Story, chapter: Chapter, claim: Claim): Source[] {
  const shows = story.happenings.filter(
    one =>
      one.chapter === chapter &&
      !one.uncertain &&
      /^(print|display)$/.test(calledName(one.node)) !== Boolean(one.isLast)
  );
  const isTabled = claim.row !== undefined;
  const [lead = '', tail = ''] = claim.around.split('#');
  return shows
    .flatMap((shown): Source[] => {
      const pieces = piecesOf(shown);
      const fields = pieces.filter(piece => typeof piece !== 'string');
      const fixed = pieces.filter(piece => typeof piece === 'string');
      const words = lettersOf(lead + tail).replace(/npfloat|npint/g, '');
      const fits = fixed.every(text => words.includes(lettersOf(text)));
      const isLabelled = lettersOf(fixed.join('')) !== '';
      if (!fits || (!isLabelled && words !== ''))
        return isTabled ? fields.map(term => ({ shown, term })) : [];
      // Each figure on the line comes from a field, unless it is part of the fixed text.
      const places = pieces.flatMap((piece): (Source | undefined)[] => {
        if (typeof piece === 'string') return figures(piece).map(() => undefined);
        const isShape = piece.node.kind === 'attribute' && piece.node.name === 'shape';
        return isShape
          ? [0, 1].map(nth => ({ shown, term: piece, nth }))
          : [{ shown, term: piece }];
      });
      const before = figures(lead).length;
      const isComplete = places.length === before + 1 + figures(tail).length;
      const own = isComplete
        ? places.slice(before, before + 1)
        : places.filter(one => one && isSummary(one.term));
      return isComplete || own.length === 1 || isTabled ? own.filter(one => one !== undefined) : [];
    })
    .filter(({ term }) => isSummary(term));
}

/** A stored figure is never used: its own calculation stands in its place. */
const unstored = ({ term }: Source): Written | undefined =>
  write(term, ({ value, before }) =>
    [value, before?.value].some(given => given && isSummary(given))
  );

/** Whether the code shows that a printed number is a count, a mean, a share or the like. */
export function isStatistic(story: Story, cellId: string, claim: Claim): boolean {
  const chapter = story.steps.find(step => step.chapter.cellId === cellId)?.chapter;
  const sources = chapter ? sourcesOf(story, chapter, claim).map(unstored) : [];
  return sources.some(one => one && !/predict|pred\b|score/.test(one.code));
}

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
function valueAt(result: unknown, { row, column }: Claim, nth?: number): number | undefined {
  if (typeof result === 'number') return result;
  if (Array.isArray(result)) return nth === undefined ? undefined : (result[nth] as number);
  const { index = [], columns = [], data = [] } = tableSchema.safeParse(result).data ?? {};
  const only = (labels: unknown[], shown = ''): number => {
    const found = labels.flatMap((label, at) => (isLabel(label, shown) ? [at] : []));
    return found.length === 1 ? found[0]! : -1;
  };
  const value = data[only(index, row)]?.[columns.length === 1 ? 0 : only(columns, column)];
  return typeof value === 'number' ? value : undefined;
}

async function valuesOf(
  work: Case,
  snapshot: Snapshot,
  claim: Claim,
  sources: readonly Source[]
): Promise<number[]> {
  const values: number[] = [];
  for (const source of sources) {
    const { code } = unstored(source)!;
    const tabled = `result = ${code}\npd.DataFrame(result).to_dict("split") if hasattr(result, "iloc") else result`;
    const cell = {
      title: 'Work the figure out again from the rows',
      code: claim.row === undefined ? code : withImports(tabled)
    };
    const value = valueAt(await work.value(snapshot, cell), claim, source.nth);
    if (value !== undefined) values.push(value);
  }
  return values;
}

/** Works a printed count, mean or share out again from the rows. */
export async function checkStatistic(work: Case, claim: Claim): Promise<Finding> {
  const { origin, replayer } = work;
  if (!origin.printed) return checkStated(work, claim);
  const cellId = origin.cell!.id;
  const claimed = claim.figure.text;
  const usable = (story: Story, chapter?: Chapter): Source[] =>
    chapter ? sourcesOf(story, chapter, claim).filter(unstored) : [];
  // A program may have multiplied by 100 itself, and printed the sign as text.
  const readings = [claim, { ...claim, figure: { ...claim.figure, percent: false } }];
  const isScaled = (sources: readonly Source[]): boolean =>
    sources.some(one => /\b100\b/.test(unstored(one)!.code));
  const found = (
    values: number[],
    sources: readonly Source[]
  ): Omit<Finding, 'summary'> & { holds: boolean } => {
    const own = readings[Number(isScaled(sources))]!;
    const value = values.find(one => agrees(own, one, true));
    const evidence = [
      fact('The figure is worked out here.', { cellId, line: sources[0]!.shown.line })
    ];
    const recomputed =
      likeClaim(own, value ?? values[0]!) +
      (claim.figure.percent && !own.figure.percent ? '%' : '');
    return { claimed, recomputed, evidence, holds: value !== undefined };
  };
  const passed = (base: Omit<Finding, 'summary'>): Finding => ({
    ...base,
    verdict: 'passed',
    summary: `Working it out again from the rows gives ${base.recomputed}, as claimed.`
  });

  let live: number[] = [];
  for (const { snapshot, story, shown } of await work.liveStates()) {
    const sources = usable(story, shown.get(cellId));
    if (sources.length === 0 || !sources.every(one => isCurrent(unstored(one)!))) continue;
    live = await valuesOf(work, snapshot, claim, sources);
    if (live.length === 0) break;
    const { holds, ...base } = found(live, sources);
    if (holds) return passed(base);
    break;
  }

  const cells = replayer.through([cellId]);
  const story = storyOf(cells);
  const sources = usable(story, story.steps.at(-1)?.chapter);
  const rests = sources.flatMap(one => unstored(one)!.rests);
  const stop = Math.min(story.steps.length - 1, ...rests.map(({ until = Infinity }) => until - 1));
  const lost = inconclusive('MUSE could not follow how the notebook came to this number.', {
    claimed
  });
  if (sources.length === 0 || stop < 0 || rests.some(({ from }) => from > stop)) return lost;
  // The replay ends where the rows were as the figure found them.
  const { chapter, end } = story.steps[stop]!;
  const last = cells.findIndex(({ id }) => id === chapter.cellId);
  const cut = [
    ...cells.slice(0, last),
    { ...cells[last]!, source: cells[last]!.source.slice(0, end) }
  ];
  const replayed = await replayer.replay(cut, work.options.fromRaw ? FROM_RAW : CHANGED);
  const values = await valuesOf(work, replayed.snapshot, claim, sources);
  if (values.length === 0) return lost;
  const { holds, ...base } = found(values, sources);
  if (holds) return passed(base);
  const summary = `Worked out again from the rows, this is ${base.recomputed}, not ${claimed}.`;
  const isPrintedAgain = readOutputs(replayed.outputs.get(cellId) ?? []).claims.some(
    ({ around, figure }) => around === claim.around && figure.text === claimed
  );
  if (isPrintedAgain) return lost;
  return live.length > 0 && live[0] === values[0]
    ? { ...base, verdict: 'failed', summary }
    : inconclusive(
        `${summary} But the cells or the data may have changed since the notebook ran, or it may draw rows at random.`,
        base
      );
}
