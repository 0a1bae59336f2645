import source from '../../../python_kernel_helpers/guard_scratch.py';
import { doingsOf } from '../../agent/approval/doings';
import { describeAct } from '../../agent/approval/words';
import { EXECUTIONS } from '../../agent/executions-helper';
import type { Act } from '../../trace/guarding';
import type { Approval } from '../../verify/bench';
import type { Preparation, ScratchResult } from '../../verify/scratch';
import type { Surroundings } from './archive';
import { ownInputs } from './reach';

const GUARD = { name: 'guard_scratch', source, imports: EXECUTIONS.imports };

export function approvalOf(act: Act): Approval {
  const text = `${describeAct(act)} What is read in this way may be sent to a model.`;
  return { topic: 'reading', text };
}

/** Sets the guard for code that a model wrote. */
export function guardFor(around: Surroundings, code: string, approved: Act[]): Preparation {
  const cell = { id: '', type: 'code', source: code, outputs: [], executionCount: null } as const;
  const doings = code.trim() ? doingsOf(around.monitor.codeOf(cell)) : [];
  const inputs = ownInputs(around.runs());
  return { helper: GUARD, name: 'watch', args: { inputs, approved, doings } };
}

/** What the guard stopped the code before, if it did. */
export function stoppedBefore({ outputs }: ScratchResult): Act | undefined {
  const error = outputs.findLast(output => output.output_type === 'error');
  const found = error?.ename === 'Unapproved' && /^(credentials|process) ([^]*)/.exec(error.evalue);
  return found ? { kind: found[1] as Act['kind'], target: found[2]! } : undefined;
}
