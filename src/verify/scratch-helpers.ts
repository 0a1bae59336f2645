import aside from '../../python_kernel_helpers/aside.py';
import peeking from '../../python_kernel_helpers/peeking.py';
import arrays from '../../python_kernel_helpers/restore_arrays.py';
import memory from '../../python_kernel_helpers/restore_memory.py';
import settings from '../../python_kernel_helpers/restore_settings.py';
import lender from '../../python_kernel_helpers/restore_source.py';
import runtime from '../../python_kernel_helpers/runtime.py';
import audit from '../../python_kernel_helpers/scratch_audit.py';
import confine from '../../python_kernel_helpers/scratch_confine.py';
import copy from '../../python_kernel_helpers/scratch_copy.py';
import dask from '../../python_kernel_helpers/scratch_dask.py';
import fork from '../../python_kernel_helpers/scratch_fork.py';
import jobs from '../../python_kernel_helpers/scratch_jobs.py';
import keeper from '../../python_kernel_helpers/scratch_keeper.py';
import linux from '../../python_kernel_helpers/scratch_linux.py';
import outputs from '../../python_kernel_helpers/scratch_outputs.py';
import processes from '../../python_kernel_helpers/scratch_processes.py';
import requests from '../../python_kernel_helpers/scratch_requests.py';
import seccomp from '../../python_kernel_helpers/scratch_seccomp.py';
import shell from '../../python_kernel_helpers/scratch_shell.py';
import spare from '../../python_kernel_helpers/scratch_spare.py';
import store from '../../python_kernel_helpers/scratch_store.py';
import threads from '../../python_kernel_helpers/scratch_threads.py';
import wire from '../../python_kernel_helpers/scratch_wire.py';
import worker from '../../python_kernel_helpers/scratch_worker.py';
import workspace from '../../python_kernel_helpers/scratch_workspace.py';
import history from '../../python_kernel_helpers/snapshot_history.py';
import source from '../../python_kernel_helpers/snapshots.py';
import type { Helper } from '../workspace/kernel';

/** Each after those that it imports. */
const PARTS = {
  runtime,
  scratch_wire: wire,
  scratch_processes: processes,
  scratch_linux: linux,
  scratch_seccomp: seccomp,
  scratch_workspace: workspace,
  scratch_audit: audit,
  scratch_confine: confine,
  scratch_threads: threads,
  scratch_fork: fork,
  scratch_shell: shell,
  scratch_dask: dask,
  scratch_copy: copy,
  restore_memory: memory,
  restore_arrays: arrays,
  restore_settings: settings,
  restore_source: lender,
  scratch_worker: worker,
  scratch_outputs: outputs,
  scratch_store: store,
  scratch_spare: spare,
  scratch_jobs: jobs,
  scratch_requests: requests,
  scratch_keeper: keeper,
  snapshot_history: history
};

export const SNAPSHOTS: Helper = {
  name: 'snapshots',
  source,
  imports: Object.entries(PARTS).map(([name, part]) => ({ name, source: part }))
};

/** Once `attach` is called, the kernel notes which cell ran, and whether it ran well. */
export const HISTORY: Helper = { name: 'snapshot_history', source: history };

/** The way to the keeper and the files of a kernel on another computer. */
export const ASIDE: Helper = {
  name: 'aside',
  source: aside,
  imports: [
    { name: 'scratch_wire', source: wire },
    { name: 'peeking', source: peeking }
  ]
};
