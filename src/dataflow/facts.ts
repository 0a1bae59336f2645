import { type Work, finish } from '../trace/slices';
import type { Cell } from '../workspace/notebook';
import { interpret, type CellFacts } from './interpreter';
import type { PythonParser } from './parser';
import { sameValue, type Value } from './values';

export type { CellFacts };

function stillTrue(facts: CellFacts, names: ReadonlyMap<string, Value>): boolean {
  for (const [name, value] of facts.uses) if (!sameValue(value, names.get(name))) return false;
  return true;
}

/** Reads one notebook from top to bottom, again and again as it changes. */
export class FactReader {
  private known = new Map<string, { readonly source: string; readonly facts: CellFacts }>();

  constructor(private readonly parser: PythonParser) {}

  /**
   * The facts of each code cell, by id. They are the same object as before unless the cell's source
   * changed, or what is known of a name that it uses.
   */
  read(cells: readonly Cell[]): Map<string, CellFacts> {
    return finish(this.reading(cells));
  }

  *reading(cells: readonly Cell[]): Work<Map<string, CellFacts>> {
    const names = new Map<string, Value>();
    const before = this.known;
    const all = new Map<string, CellFacts>();
    const known: typeof before = new Map();
    for (const { id, type, source } of cells) {
      if (type !== 'code') continue;
      let entry = before.get(id);
      if (entry?.source !== source || !stillTrue(entry.facts, names)) {
        entry = { source, facts: interpret(this.parser.parse(source), names) };
        yield;
      }
      known.set(id, entry);
      all.set(id, entry.facts);
      for (const [name, value] of entry.facts.defines) names.set(name, value);
    }
    this.known = known;
    return all;
  }
}
