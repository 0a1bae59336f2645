import type { Cell } from '@jupyterlab/cells';
import { CodeMirrorEditor } from '@jupyterlab/codemirror';
import type { Notebook as NotebookWidget } from '@jupyterlab/notebook';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { CheckResult, Warning } from '../monitor/warning';
import type { Session } from '../run/view';
import { groupBy, isFlagged, worst } from '../ui/warnings/select';
import { severityName } from '../ui/warnings/words';
import { markLines } from './line-marks';

/** Reading the view builds the cards, which is too much for each key press if the panel is hidden. */
const READ_EVERY_MS = 300;

/** The sign beside one cell, and the marks on its lines. */
class CellMark {
  private readonly button = document.createElement('button');
  private warnings: readonly Warning[] = [];

  constructor(
    private readonly cell: Cell,
    private readonly trans: TranslationBundle,
    open: (warning: Warning) => void
  ) {
    this.button.className = 'muse-CellMark muse-Sign';
    // Otherwise the notebook takes Enter for itself.
    this.button.dataset.lmSuppressShortcuts = 'true';
    this.button.onclick = () => open(this.warnings[0]!);
  }

  show(warnings: readonly Warning[]): void {
    const { button, cell, trans } = this;
    this.warnings = warnings;
    if (warnings.length === 0) button.remove();
    else if (!button.parentNode) cell.node.append(button);
    button.dataset.severity = worst(warnings);
    button.title = warnings
      .map(({ severity, message }) => trans.__('%1: %2', severityName(trans, severity), message))
      .join('\n');
    // A cell far from view gets its editor later.
    void cell.ready.then(() => {
      if (!cell.isDisposed && cell.editor instanceof CodeMirrorEditor) {
        markLines(cell.editor, this.warnings);
      }
    });
  }
}

/** Shows a notebook's warnings and stale cells in each of its views. The model is left alone. */
export class Marks {
  private marks = new Map<Cell, CellMark>();
  private shown?: CheckResult;
  private timer?: number;
  private readonly unsubscribers: (() => void)[];

  constructor(
    private readonly session: Session,
    private readonly views: () => readonly NotebookWidget[],
    private readonly trans: TranslationBundle,
    private readonly open: (warning: Warning) => void
  ) {
    this.unsubscribers = [session, session.steering].map(source =>
      source.subscribe(() => this.schedule())
    );
  }

  /** For when there is a new view. */
  redraw(): void {
    this.shown = undefined;
    this.schedule();
  }

  dispose(): void {
    window.clearTimeout(this.timer);
    this.unsubscribers.forEach(unsubscribe => unsubscribe());
    this.drawStale([]);
    this.draw([]);
  }

  private schedule(): void {
    this.timer ??= window.setTimeout(() => {
      this.timer = undefined;
      const { checks, loading } = this.session.view;
      this.drawStale(this.session.steering.view.staleCellIds);
      // The lines of an earlier check may have moved since.
      if (loading || checks === this.shown) return;
      this.shown = checks;
      this.draw(checks.warnings.filter(isFlagged));
    }, READ_EVERY_MS);
  }

  private drawStale(ids: readonly string[]): void {
    for (const { model, node } of this.views().flatMap(view => view.widgets)) {
      if (ids.includes(model.id)) node.dataset.museStale = this.trans.__('Out of date');
      else delete node.dataset.museStale;
    }
  }

  private draw(warnings: readonly Warning[]): void {
    const byCell = groupBy(warnings, ({ cellId }) => cellId);
    const earlier = this.marks;
    this.marks = new Map();
    for (const cell of this.views().flatMap(view => view.widgets)) {
      const own = byCell.get(cell.model.id);
      if (!own) continue;
      const mark = earlier.get(cell) ?? new CellMark(cell, this.trans, this.open);
      earlier.delete(cell);
      this.marks.set(cell, mark);
      mark.show(own);
    }
    earlier.forEach(mark => mark.show([]));
  }
}
