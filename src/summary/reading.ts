import type { CellFacts } from '../dataflow/facts';
import type { Measurement } from '../trace/measurement';
import { stepMarker } from '../trace/stages';
import type { Cell } from '../workspace/notebook';
import { actionsOf, type Action } from './actions';
import { readNotes, type Notes } from './notes';
import { resultsOf, type Result } from './results';

/** All that cards need to know of one cell. It stays the same object while that holds. */
export interface Reading {
  readonly cell: Cell;
  readonly facts?: CellFacts;
  readonly measured?: Measurement;
  /** Empty, except for code. */
  readonly actions: readonly Action[];
  /** The weightiest action that belongs to an activity. */
  readonly main?: Action;
  readonly results: readonly Result[];
  readonly notes: Notes;
  readonly marker?: string;
}

const NO_NOTES = readNotes('');

export function readCell(cell: Cell, facts?: CellFacts, measured?: Measurement): Reading {
  const actions = facts ? actionsOf(facts) : [];
  return {
    cell,
    facts,
    measured,
    actions,
    main: actions.filter(action => action.activity).sort((a, b) => b.weight - a.weight)[0],
    results: facts ? resultsOf(cell, facts, actions) : [],
    notes: cell.type === 'markdown' ? readNotes(cell.source) : NO_NOTES,
    marker: stepMarker(cell.source)
  };
}

export const isCode = (reading: Reading): boolean => reading.cell.type === 'code';
