import executions from '../../python_kernel_helpers/executions.py';
import guard from '../../python_kernel_helpers/guard.py';
import acts from '../../python_kernel_helpers/guard_acts.py';
import watch from '../../python_kernel_helpers/guard_watch.py';
import type { Helper } from '../workspace/kernel';

export const EXECUTIONS: Helper = {
  name: 'executions',
  source: executions,
  imports: [
    { name: 'guard_acts', source: acts },
    { name: 'guard_watch', source: watch },
    { name: 'guard', source: guard }
  ]
};
