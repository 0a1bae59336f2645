import { sentence } from './actions';
import type { Card, Link } from './card';
import type { Chunk } from './chunks';
import { cellLink } from './details';
import { isCode, type Reading } from './reading';
import type { Result } from './results';
import { rowChanges } from './sizes';
import { groupSteps, overall, quoteNotes } from './steps';
import { count, quote } from './words';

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
  const latest = new Map<string, Result & { cellId: string; times: number }>();
  for (const { cell, results } of code) {
    for (const result of results) {
      const times = (latest.get(result.label)?.times ?? 0) + 1;
      latest.set(result.label, { ...result, cellId: cell.id, times });
    }
  }
  for (const { name, text, cellId } of rowChanges(code)) {
    const label = `The table ${quote(name)}`;
    latest.set(label, { text: `${label}: ${text}`, label, rank: 2, cellId, times: 1 });
  }
  const ranked = [...latest.values()].sort((a, b) => a.rank - b.rank);
  const findings = ranked.slice(0, MAX_FINDINGS).map(({ text, cellId, times }) => ({
    text: times > 1 ? `${text} (the last of ${times} shown)` : text,
    links: [cellLink(cellId)]
  }));
  // Otherwise the scores shown could be taken for all, or for the best.
  const rest = ranked.slice(MAX_FINDINGS).filter(({ rank }) => rank < 2);
  if (rest.length > 0) {
    const cellIds = [...new Set(rest.map(({ cellId }) => cellId))];
    findings.push({
      text: `And ${count(rest.length, 'more result')}`,
      links: cellIds.map(cellLink)
    });
  }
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
