import { PathExt } from '@jupyterlab/coreutils';
import { messageOf } from '../trace/errors';
import type { Driver } from '../trace/events';
import { draftOf, EMPTY_DRAFT, type Draft, type PanelState } from '../ui/host';
import type { Store } from '../ui/store';
import type { Services } from './controller';
import { DataFiles } from './data-files';
import type { Documents } from './documents';

/** Takes a goal from its first file to a run. No action rejects: a failure shows in the form. */
export class Goals {
  private readonly files: DataFiles;

  constructor(
    private readonly services: Services,
    private readonly state: Store<PanelState>,
    private readonly documents: Documents
  ) {
    this.files = new DataFiles(services);
  }

  /**
   * Opens the form for a goal that comes from outside the panel. That has nothing to do with the
   * notebook that was last in front, so it is kept out of one that has any content.
   */
  async begin(paths: readonly string[]): Promise<void> {
    const cells = this.services.notebooks.currentWidget?.context.model.sharedModel.cells ?? [];
    const inNewNotebook = cells.some(({ source }) => source.trim());
    const draft = { ...(this.state.value.draft ?? EMPTY_DRAFT), inNewNotebook };
    this.state.set({ draft, composing: true, focus: 'goal' });
    await this.addFiles(paths);
  }

  /** To be called when the user turns to another notebook, which their draft is then for. */
  turned(): void {
    const { text, files } = this.state.value.draft ?? EMPTY_DRAFT;
    this.state.set({ draft: text || files.length > 0 ? { text, files } : undefined });
  }

  pickFiles(): Promise<void> {
    return this.addToDraft(() => this.files.pick(this.folder));
  }

  addFiles(paths: readonly string[]): Promise<void> {
    return this.addToDraft(() => this.files.check(paths));
  }

  async upload(files: readonly File[]): Promise<void> {
    const { folder } = this;
    for (const file of files) {
      this.state.set({ composing: true, busy: this.services.trans.__('Uploading %1…', file.name) });
      await this.addToDraft(() => this.files.upload(file, folder));
      if (this.state.value.formProblem) break;
    }
    this.state.set({ busy: undefined });
  }

  async openExample(): Promise<void> {
    if (this.state.value.busy) return;
    const { trans } = this.services;
    this.state.set({ busy: trans.__('Making the example…'), formProblem: undefined });
    try {
      await this.files.openExample(this.browsed ?? this.folder);
      this.state.set({ draft: undefined, settingUp: false });
    } catch (error) {
      const formProblem = trans.__('Could not make the example. %1', messageOf(error));
      this.state.set({ composing: true, formProblem, focus: 'goal' });
    }
    this.state.set({ busy: undefined });
  }

  async start(driver: Driver): Promise<void> {
    const { inNewNotebook, ...draft }: Draft = draftOf(this.state.value);
    try {
      const current = inNewNotebook ? null : this.services.notebooks.currentWidget;
      const panel = current ?? (await this.files.newNotebook(draft));
      if (!panel) return this.state.set({ draft: undefined, composing: false });
      // The form keeps what was typed until a run has come of it.
      this.state.set({ draft });
      const { session, notebook } = await this.documents.open(panel);
      const folder = PathExt.dirname(notebook.path);
      const inputs = draft.files.map(path => PathExt.relative(`/${folder}`, `/${path}`));
      const earlier = session.view.runs.length;
      const started = (): boolean => session.view.runs.length > earlier;
      let unsubscribe = (): void => undefined;
      await new Promise<void>(resolve => {
        unsubscribe = session.subscribe(() => started() && resolve());
        void session.start({ text: draft.text.trim(), inputs, driver }).then(resolve);
      });
      unsubscribe();
      if (!started()) return;
      this.state.set({ draft: undefined, composing: false, correcting: false, chatLarge: false });
    } catch (error) {
      this.state.set({ formProblem: messageOf(error) });
    }
  }

  private get browsed(): string | undefined {
    return this.services.browsers?.tracker.currentWidget?.model.path;
  }

  /** Beside the notebook that the goal is for, or else where the file browser is. */
  private get folder(): string {
    const path = this.services.notebooks.currentWidget?.context.path;
    const beside = path !== undefined && !this.state.value.draft?.inNewNotebook;
    return beside ? PathExt.dirname(path) : (this.browsed ?? '');
  }

  private async addToDraft(find: () => Promise<readonly string[]>): Promise<void> {
    this.state.set({ composing: true, formProblem: undefined });
    try {
      const paths = await find();
      if (paths.length === 0) return;
      const draft = draftOf(this.state.value);
      const files = [...new Set([...draft.files, ...paths])];
      this.state.set({ draft: { ...draft, files }, focus: 'goal' });
    } catch (error) {
      this.state.set({ formProblem: messageOf(error) });
    }
  }
}
