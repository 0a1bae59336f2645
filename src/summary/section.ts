import { sentence } from './actions';
import type { Card, Link } from './card';
import type { Chunk } from './chunks';
import { cellLink } from './details';
import { isCode, type Reading } from './reading';
import { groupSteps, overall, quoteNotes } from './steps';

const MAX_FINDINGS = 4;

/** L2 from the cells alone: what their code does, and what their outputs show. */
export function summarise(
  readings: readonly Reading[],
  links: readonly Link[]
): Pick<Card, 'summary' | 'findings'> {
  const code = readings.filter(isCode);
  const text =
    code.length > 0
      ? `${sentence(
          code.flatMap(({ actions }) => actions),
          3
        )}.`
      : quoteNotes(readings, 240);
  const results = code.flatMap(({ cell, results }) => results.map(result => ({ ...result, cell })));
  const chosen = new Set(results.toSorted((a, b) => a.rank - b.rank).slice(0, MAX_FINDINGS));
  const findings = results
    .filter(one => chosen.has(one))
    .map(one => ({ text: one.text, links: [cellLink(one.cell.id)] }));
  return { summary: { text, links }, findings };
}

/** The card of cells that MUSE did not write. */
export function sectionCard({ id, title, readings }: Chunk): Card {
  const steps = groupSteps(readings);
  const status = overall(steps.map(step => step.status));
  const cellIds = readings.map(({ cell }) => cell.id);
  const code = readings.filter(isCode).map(({ cell }) => cell.id);
  return {
    id,
    status: status === 'not-run' ? 'pending' : status,
    cellIds,
    title: { text: title, links: [cellLink(cellIds[0]!)] },
    ...summarise(readings, (code.length > 0 ? code : cellIds).map(cellLink)),
    steps,
    files: [],
    reasoning: []
  };
}
