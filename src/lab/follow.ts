import type { Contents } from '@jupyterlab/services';
import type { Session } from '../run/view';
import type { NotebookContext } from './notebook';

const CHECK_MS = 2000;

/**
 * While another tab drives the run, reloads the notebook when that tab has saved it, unless it has
 * edits here. Otherwise cards would lead to cells that this tab lacks, and a save would conflict.
 */
export function followOtherTab(
  session: Session,
  context: NotebookContext,
  contents: Contents.IManager,
  panelShows: () => boolean
): void {
  let following = false;
  const elsewhere = (): boolean => session.view.runs.at(-1)?.status === 'elsewhere';
  const reload = async (): Promise<void> => {
    const { last_modified } = await contents.get(context.path, { content: false });
    const behind = last_modified !== context.contentsModel?.last_modified;
    const driving = session.view.runs.at(-1)?.status === 'running';
    if (behind && !driving && !context.model.dirty) await context.revert();
  };
  const follow = async (): Promise<void> => {
    // Reading the view builds the cards, which a hidden panel must not cost.
    if (following || !panelShows() || !elsewhere()) return;
    following = true;
    // The last round comes after the run has ended, for its final save.
    for (let more = true; more && !context.isDisposed;) {
      more = elsewhere();
      await new Promise(resolve => setTimeout(resolve, CHECK_MS));
      // A check that fails is made up for by the next.
      await reload().catch(() => undefined);
    }
    following = false;
  };
  session.subscribe(() => void follow());
  void follow();
}
