import type { Anchor, Outcome, Plan } from '../trace/inquiry';
import type { Bench, ScratchCell } from './bench';

export interface Offer {
  /** What would be checked, such as "R² 0.69". With no plans: why there is nothing to check. */
  readonly text: string;
  readonly plans: readonly Plan[];
}

/** What the author of a user's own plan is told. It never holds the claimed value. */
export interface Commission {
  /** What the number is said to be, the code that led to it, and the variables to work with. */
  readonly brief: string;
  /** Runs a cell in the state that the claim is bound to. Its last expression is the value. */
  run(cell: Pick<ScratchCell, 'title' | 'code'>): ReturnType<Bench['run']>;
}

/** Gives the cell whose value answers the plan, after any number of tries. */
export type Author = (
  commission: Commission
) => Promise<Pick<ScratchCell, 'title' | 'code'> & { readonly decides: boolean }>;

/** Checks the claims of one notebook. Whatever keeps a check from ending makes it inconclusive. */
export interface Verifier {
  /** Runs no code. */
  offer(bench: Bench, anchor: Anchor): Promise<Offer>;
  /**
   * For the time in which the user reads the plans: takes the snapshot, finds what the claims rest
   * on in it, and has a worker wait. It shows and asks nothing, and works out no value that decides.
   */
  prepare(bench: Bench, anchor: Anchor): Promise<void>;
  verify(bench: Bench, anchor: Anchor, plan: Plan): Promise<Outcome[]>;
  /** Runs the author's cell, and compares its value with the claim. */
  verifyWith(bench: Bench, anchor: Anchor, author: Author): Promise<Outcome[]>;
  /** Recomputes each headline number of the last run's final report from the raw data. */
  verifyReport(bench: Bench): Promise<Outcome[]>;
}
