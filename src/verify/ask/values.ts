import { METRICS, type MetricId } from '../../agent/analyst/metrics';
import { fact, factInFile } from '../../monitor/evidence';
import type { CodeCell, Subject } from '../../monitor/subject';
import type { Card, Line } from '../../summary/card';
import { readCell } from '../../summary/reading';
import { count } from '../../summary/words';
import type { Bench } from '../bench';
import { type Term, termsIn } from './glossary';

const MOST_VALUES = 3;

/** Enough digits that no score looks perfect, or like none. */
function plainNumber(value: number): string {
  const digits = value < 1 && value > 0.999 ? 8 : Math.abs(value) < 10 ? 3 : 4;
  const rounding =
    Math.abs(value) < 1000 ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 0 };
  return value.toLocaleString('en-US', rounding);
}

function fromRun({ runs }: Subject, { key = '' }: Term): Line[] {
  const { dir, state } = runs.at(-1) ?? {};
  const current = state?.stages.some(({ id, status }) => id === 'modeling' && status === 'done');
  if (!current || !state?.metrics) return [];
  const metric = key === 'dummy' ? state.metrics.metric : key;
  const [test, dummy] = [state.metrics.test[metric], state.metrics.dummy[metric]];
  if (typeof test !== 'number') return [];
  const label = METRICS[metric as MetricId]?.label ?? metric;
  const beside = typeof dummy === 'number' ? `, and a dummy’s is ${plainNumber(dummy)}` : '';
  const text = `The model’s ${label} on the test rows is ${plainNumber(test)}${beside}`;
  return [factInFile(text, `${dir}/baseline_metrics.json`)];
}

function fromCell(cell: CodeCell, term: Term): Line[] {
  const at = (text: string, line?: number): Line => fact(text, { cellId: cell.id, line });
  const printed = readCell(cell, cell.facts).results.filter(({ label }) =>
    termsIn(label).terms.includes(term)
  );
  if (printed.length > 0) return printed.map(({ text }) => at(text));
  // Of a line that scored several times only the first is measured, which may not be the one that counts.
  return (cell.measured?.metrics ?? [])
    .filter(({ name, within, times }) => name === term.function && !within && !times)
    .map(({ value, rows, line }) =>
      at(`${term.name} was computed as ${plainNumber(value)}, on ${count(rows, 'row')}`, line)
    );
}

/** What the cards say of a term that has no single number. */
function fromCards(cards: readonly Card[], term: Term): Line[] {
  return cards
    .flatMap(({ summary, findings, steps }) => [summary, ...findings, ...steps])
    .filter(({ text }) => termsIn(text).terms.includes(term));
}

/** This notebook's values of a term: those of the cells in question, else the run's, else the last shown. */
export function valuesOf(bench: Bench, term: Term, cellIds: readonly string[]): Line[] {
  const subject = bench.subject();
  const from = (cells: readonly CodeCell[]): Line[] => cells.flatMap(cell => fromCell(cell, term));
  const candidates = [
    from(subject.code.filter(({ id, muse }) => cellIds.includes(id) && !muse)),
    fromRun(subject, term),
    from(subject.code),
    fromCards(bench.cards(), term)
  ];
  return candidates.find(lines => lines.length > 0)?.slice(-MOST_VALUES) ?? [];
}
