import type { Alarm } from './rule';

export interface Warning extends Alarm {
  /** Stays the same while the rule and the text of the line do. */
  readonly key: string;
  readonly rule: string;
  /** The rule's title, and why it matters. */
  readonly title: string;
  readonly why: string;
  /** The model that judged it, if no rule did. */
  readonly judgedBy?: string;
  /** The user's reason for dismissing it. */
  readonly dismissed?: string;
}

/** Something that was not checked. It must never read as "no warnings". */
export interface Unchecked {
  /** The rule that failed, the cell that does not parse, or neither for the whole notebook. */
  readonly rule?: string;
  readonly cellId?: string;
  readonly message: string;
}

export interface CheckResult {
  /** In the notebook's order. */
  readonly warnings: readonly Warning[];
  readonly unchecked: readonly Unchecked[];
}

/** The serious warnings that have not been dismissed. */
export function alarmsAmong(warnings: readonly Warning[]): Warning[] {
  return warnings.filter(
    ({ severity, dismissed }) => severity === 'high' && dismissed === undefined
  );
}
