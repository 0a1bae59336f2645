import source from '../../python_kernel_helpers/restore.py';
import { MuseError } from '../trace/errors';
import { SNAPSHOTS } from '../verify/scratch-helpers';
import { untilAborted } from '../workspace/abort';
import { type Helper, HelperError, type Kernel } from '../workspace/kernel';
import type { Restored, Restorer } from './restorer';

const RESTORE: Helper = { name: 'restore', source, imports: [SNAPSHOTS] };

/** By the class of the helper's exception. */
const CAUSES: Partial<Record<string, string>> = {
  Gone: 'that copy of it is gone, because the kernel restarted or memory ran short',
  NoFork: 'this computer cannot keep an exact copy of it',
  MemoryError: 'there is not enough memory'
};

function refusal(cause: string): MuseError {
  return new MuseError(`Your data could not be taken back: ${cause}. Nothing was changed.`);
}

function plain(reason: string): string {
  return reason.replace(/^cannot pickle '(.+)' .*/, 'part of it cannot be copied ($1)');
}

export function createRestorer({ kernel }: { readonly kernel: Kernel }): Restorer {
  return {
    async restore(snapshot, signal) {
      signal.throwIfAborted();
      if (snapshot.rebuilt) throw refusal('that copy was made by running cells again');
      const args = { snapshot: snapshot.id };
      let missing: Restored['missing'];
      try {
        await untilAborted(kernel.call(RESTORE, 'prepare', args), signal);
        // It takes no signal, since an abort could come too late to mean that nothing changed.
        missing = await kernel.call(RESTORE, 'restore', args);
      } catch (error) {
        throw error instanceof HelperError ? refusal(CAUSES[error.ename] ?? error.message) : error;
      }
      return { missing: missing.map(({ name, reason }) => ({ name, reason: plain(reason) })) };
    }
  };
}
