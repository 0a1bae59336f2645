import { Notification } from '@jupyterlab/apputils';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { RunView } from '../run/view';
import { statusLine } from '../ui/run/status';

export interface Watched {
  /** The notebook's last run. */
  run(): RunView | undefined;
  name(): string;
  /** Whether the panel shows that run. */
  isShown(): boolean;
  show(): void;
}

/** Marks the title of a hidden browser tab, which is all of it that can be seen, until it shows. */
function markTab(): void {
  const mark = '● ';
  if (document.title.startsWith(mark)) return;
  const add = (): void => {
    if (!document.title.startsWith(mark)) document.title = mark + document.title;
  };
  // JupyterLab writes the title anew when a document is saved.
  const keeper = new MutationObserver(add);
  keeper.observe(document.head, { childList: true, subtree: true });
  add();
  const remove = (): void => {
    keeper.disconnect();
    document.title = document.title.replace(mark, '');
  };
  document.addEventListener('visibilitychange', remove, { once: true });
}

/** Tells a user who is elsewhere that a notebook's run has come to rest. */
export class RunNews {
  private status?: RunView['status'];
  private notice?: string;

  constructor(
    private readonly watched: Watched,
    private readonly trans: TranslationBundle
  ) {}

  /** To be called when the run may have changed, or the user may have come back to it. */
  update(): void {
    const run = this.watched.run();
    const [before, now] = [this.status, run?.status];
    this.status = now;
    const seen = !document.hidden && this.watched.isShown();
    if (seen || now !== before) this.withdraw();
    // A run that another tab drives is that tab's news, and a stop with no reason is the user's own.
    if (seen || !run || before !== 'running' || now === 'running' || now === 'elsewhere') return;
    if (now !== 'stopped' || run.state.statusMessage) this.tell(run);
  }

  withdraw(): void {
    if (this.notice) Notification.dismiss(this.notice);
    this.notice = undefined;
  }

  private tell(run: RunView): void {
    const { trans, watched } = this;
    const label = run.status === 'waiting' ? trans.__('Answer') : trans.__('Show');
    this.notice = Notification.emit(
      trans.__('MUSE: %1 (%2)', statusLine(trans, run), watched.name()),
      // Never "success": a run that has finished may still have serious warnings.
      run.status === 'failed' ? 'error' : run.status === 'finished' ? 'info' : 'warning',
      { autoClose: false, actions: [{ label, displayType: 'accent', callback: watched.show }] }
    );
    if (document.hidden) markTab();
  }
}
