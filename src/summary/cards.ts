import { FactReader } from '../dataflow/facts';
import type { PythonParser } from '../dataflow/parser';
import { tooManyCells } from '../trace/limits';
import type { Measurement } from '../trace/measurement';
import { type Work, finish } from '../trace/slices';
import type { Cell } from '../workspace/notebook';
import type { Card } from './card';
import { chunkNotebook, type Chunk, type RunSource } from './chunks';
import { withProse } from './prose';
import { readCell, type Reading } from './reading';
import { sectionCard } from './section-card';
import { stageCard, stageFiles } from './stage-card';

interface Built {
  readonly readings: readonly Reading[];
  readonly inputs: readonly unknown[];
  readonly card: Card;
}

const same = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, at) => item === b[at]);

/** Everything besides its cells that a chunk's card is made from. */
function inputsOf({ title, readings, trace }: Chunk): unknown[] {
  if (!trace) return [title];
  const { dir, stage, state } = trace;
  const cells = readings.flatMap(({ cell }) => [
    state.cells.get(cell.id),
    state.executions.get(cell.id)
  ]);
  return [dir, stage, state.status, ...cells, ...stageFiles(trace)];
}

function makeCard(chunk: Chunk): Card {
  if (!chunk.origin) return sectionCard(chunk);
  const cells = chunk.readings.map(({ cell }) => cell);
  return withProse(stageCard(chunk), cells, chunk.trace?.stage.prose);
}

/** Makes the cards of one notebook. What it remembers saves work, and never changes a result. */
export class CardBuilder {
  private readonly readings = new WeakMap<Cell, Reading>();
  private built = new Map<string, Built>();
  private last?: { readonly given: readonly unknown[]; readonly cards: Card[] };

  constructor(
    parser: PythonParser,
    private readonly facts = new FactReader(parser)
  ) {}

  /** A card is the same object as last time, unless it or one of its cells changed. */
  build(...given: Parameters<CardBuilder['building']>): Card[] {
    return finish(this.building(...given));
  }

  *building(
    cells: readonly Cell[],
    runs: readonly RunSource[],
    measured?: (cell: Cell) => Measurement | undefined
  ): Work<Card[]> {
    if (tooManyCells(cells.length)) return [];
    const filled = cells.filter(cell => /\S/.test(cell.source));
    const measurements: (Measurement | undefined)[] = [];
    for (const cell of filled) yield void measurements.push(measured?.(cell));
    const given = [...filled, ...measurements, ...runs.flatMap(({ dir, state }) => [dir, state])];
    if (this.last && same(this.last.given, given)) return this.last.cards;

    const facts = yield* this.facts.reading(filled);
    const readings: Reading[] = [];
    for (const [at, cell] of filled.entries()) {
      let reading = this.readings.get(cell);
      const measurement = measurements[at];
      if (!reading || reading.facts !== facts.get(cell.id) || reading.measured !== measurement) {
        reading = readCell(cell, facts.get(cell.id), measurement);
        this.readings.set(cell, reading);
        yield;
      }
      readings.push(reading);
    }

    const before = this.built;
    const built = new Map<string, Built>();
    const cards: Card[] = [];
    for (const chunk of chunkNotebook(readings, runs)) {
      const inputs = inputsOf(chunk);
      const old = before.get(chunk.id);
      let card =
        old && same(old.readings, chunk.readings) && same(old.inputs, inputs)
          ? old.card
          : makeCard(chunk);
      if (
        old &&
        card !== old.card &&
        sameCells(old, chunk) &&
        JSON.stringify(card) === JSON.stringify(old.card)
      ) {
        card = old.card;
      }
      built.set(chunk.id, { readings: chunk.readings, inputs, card });
      cards.push(card);
      yield;
    }
    this.built = built;
    this.last = { given, cards };
    return cards;
  }
}

function sameCells(old: Built, chunk: Chunk): boolean {
  return same(
    old.readings.map(({ cell }) => cell),
    chunk.readings.map(({ cell }) => cell)
  );
}
