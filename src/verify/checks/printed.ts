import type { Expression } from '../../dataflow/ast';
import { calledName, nodesIn, receiverOf } from '../../monitor/rules/walk';
import { figures } from '../../summary/numbers';
import type { Claim } from '../claims/claim';
import { type Chapter, type Happening, part, type Story, type Term, type Version } from './story';
import { versionOf, write, type Written } from './terms';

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

/** An expression that may have shown a number. */
export interface Source {
  readonly line: number;
  readonly term: Term;
  /** The number's place in a pair such as a table's shape. */
  readonly nth?: number;
  /** Nothing but a row's label leads to it, so it counts only if it is a table. */
  readonly tabled?: boolean;
}

const lettersOf = (text: string): string => text.replace(/[^\p{L}]/gu, '');

function showsIn({ happenings }: Story, chapter: Chapter): Happening[] {
  const isPrint = ({ node }: Term): boolean => /^(print|display)$/.test(calledName(node));
  return happenings.filter(
    one => one.chapter === chapter && !one.uncertain && isPrint(one) !== Boolean(one.isLast)
  );
}

/** The summaries that a cell shows. */
export function summariesIn(story: Story, chapter: Chapter): Source[] {
  return showsIn(story, chapter).flatMap(shown =>
    piecesOf(shown).flatMap(term =>
      typeof term !== 'string' && isSummary(term) ? [{ line: shown.line, term, tabled: true }] : []
    )
  );
}

/** The field of a print that gave a claim, if the print's fixed text fits the claim's line. */
function fieldOf(shown: Happening, { around }: Claim): Source | undefined {
  const { line } = shown;
  const pieces = piecesOf(shown);
  const [lead = '', tail = ''] = around.split('#');
  const words = lettersOf(lead + tail).replace(/npfloat|npint/g, '');
  const fixed = pieces.flatMap(piece => (typeof piece === 'string' ? lettersOf(piece) || [] : []));
  if (fixed.length > 0 ? !fixed.every(text => words.includes(text)) : words !== '')
    return undefined;
  // Each figure on the line comes from a field, unless it is part of the fixed text.
  const places = pieces.flatMap((term): (Source | undefined)[] => {
    if (typeof term === 'string') return figures(term).map(() => undefined);
    const isShape = term.node.kind === 'attribute' && term.node.name === 'shape';
    return isShape ? [0, 1].map(nth => ({ line, term, nth })) : [{ line, term }];
  });
  const before = figures(lead).length;
  if (places.length === before + 1 + figures(tail).length) return places[before];
  // The other fields are then texts, such as a column's name.
  const summaries = places.filter(one => one && isSummary(one.term));
  return summaries.length === 1 && figures(lead + tail).length === 0 ? summaries[0] : undefined;
}

/** The calculations that may have shown a claim, going by the text around them. */
export function sourcesOf(story: Story, chapter: Chapter | undefined, claim: Claim): Source[] {
  if (!chapter) return [];
  const fields = showsIn(story, chapter).flatMap(shown => fieldOf(shown, claim) ?? []);
  const isInTable = claim.row !== undefined && (fields.length === 0 || !/\p{L}/u.test(claim.row));
  const sources = isInTable ? summariesIn(story, chapter) : fields;
  return sources.filter(source => isSummary(source.term) && unstored(source));
}

/** A stored figure is never used: its own calculation stands in its place. */
export function unstored(
  { term }: Source,
  nameOf?: (version: Version) => string
): Written | undefined {
  const isStored = ({ value, before }: Version): boolean =>
    [value, before?.value].some(given => given && isSummary(given));
  return write(term, isStored, nameOf);
}

/** Whether the code shows that a printed number is a count, a mean, a share or the like. */
export function isStatistic(story: Story, cellId: string, claim: Claim): boolean {
  const chapter = story.steps.find(step => step.chapter.cellId === cellId)?.chapter;
  const sources = sourcesOf(story, chapter, claim);
  // A mean of stored predictions or scores would only repeat what is stored.
  return sources.length > 0 && !sources.some(({ term }) => comesFromModel(term, new Set()));
}

const USES_MODEL = /^(predict\w*|decision_function|score|evaluate|cross_val\w+|\w+_(score|error))$/;

function comesFromModel({ node, names }: Term, seen: Set<Version>): boolean {
  const isFrom = (version?: Version): boolean => {
    if (!version || seen.has(version)) return false;
    seen.add(version);
    const { value, stored, before } = version;
    return [value, stored].some(given => given && comesFromModel(given, seen)) || isFrom(before);
  };
  return (
    nodesIn(node).some(one => USES_MODEL.test(calledName(one))) || [...names.values()].some(isFrom)
  );
}
