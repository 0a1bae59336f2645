import type { Line } from '../summary/card';
import type { Subject } from './subject';

/** `high`: probably wrong, or data was lost. `medium`: may mislead. `note`: worth knowing. */
export const SEVERITIES = ['high', 'medium', 'note'] as const;
export type Severity = (typeof SEVERITIES)[number];

interface Spot {
  readonly cellId: string;
  readonly line: number;
}

/** What a repair of the code has to know, beyond the alarm's own line. */
export type Fault = Readonly<
  | { kind: 'leaking-columns'; columns: readonly string[]; training: Spot }
  /** `apart`: it was learnt from the test rows alone. */
  | { kind: 'early-fit'; lessons: readonly Spot[]; apart: boolean }
  | { kind: 'single-split'; evaluation: Spot }
  | { kind: 'overwritten-input'; path?: string }
  /** `table` is the variable that lost the most rows. */
  | { kind: 'removed-rows'; table: string }
>;

/** What a rule found. One root cause makes one alarm, however many lines it touches. */
export interface Alarm {
  readonly severity: Severity;
  /** The cell and line that would have to change. Lines count from 1. */
  readonly cellId: string;
  readonly line: number;
  /** The run's file that holds the fault, if it is not the cell. Then `line` is in that file. */
  readonly file?: string;
  /** One plain sentence that names the risk and the evidence. Plain text, never markup. */
  readonly message: string;
  /** The facts behind it, in plain words, each leading to its line or file. */
  readonly evidence: readonly Line[];
  /** Up to three ways to mend it, in plain words. */
  readonly repairs: readonly string[];
  readonly fault?: Fault;
}

/** A small notebook, whose cells are parted by `# %%` or `# %% [markdown]` lines. */
export interface Example {
  readonly notebook: string;
  /** The example has to be run for the rule to have its evidence. */
  readonly run?: true;
}

/** A rule is also its page in the reference, whose examples run as tests. */
export interface Rule {
  /** A public name. */
  readonly id: string;
  /** A few plain words. */
  readonly title: string;
  /** The severities that it can give, the usual one first. */
  readonly severities: readonly Severity[];
  readonly sources: readonly ('code' | 'run' | 'model')[];
  /** Why this matters, for a reader who cannot read code. "Why this warning?" shows it. */
  readonly why: string;
  readonly firesWhen: string;
  readonly quietWhen: string;
  /** An earlier rule whose repair mends this fault too. Its open warning on a line stands for both. */
  readonly yieldsTo?: string;
  /** One that fires and a near miss. A rule that needs an agent's run or a model has none. */
  readonly examples?: { readonly fires: Example; readonly quiet: Example };
  /** Absent if only a model can tell. It must change nothing, and take time linear in the notebook. */
  check?(subject: Subject): readonly Alarm[];
}
