import type { Cell as CellWidget } from '@jupyterlab/cells';
import { CodeMirrorEditor } from '@jupyterlab/codemirror';
import { PathExt } from '@jupyterlab/coreutils';
import { NotebookPanel } from '@jupyterlab/notebook';
import { checksDir } from '../run/renaming';
import { MuseError } from '../trace/errors';
import { anchorSchema, type Anchor } from '../trace/inquiry';
import {
  ANCHOR_ATTRIBUTE,
  cellAnchor,
  fileAnchor,
  outputAnchor,
  withLines,
  withSelection
} from '../ui/anchors';
import type { NotebookDocument } from '../ui/host';
import { notebookMetadataSchema } from '../workspace/notebook';
import type { Services } from './controller';
import { hasPagePerDocument } from './pages';
import { inItsLine } from './selection';
import type { Spot } from './spots';

const REGIONS = '.jp-OutputArea, .jp-InputArea, .jp-Cell, .jp-Document, .muse-Card, .muse-Panel';

export type Purpose = 'ask' | 'verify';

/** What the user points at. Its anchors can be named once the notebook has its session. */
export interface Target {
  readonly panel: NotebookPanel;
  anchors(document: NotebookDocument): Anchor[];
}

/** The card, line or warning of the panel that holds a node. */
export function anchoredAt(node: Element): { element: Element; anchor: Anchor } | undefined {
  const element = node.closest(`.muse-Panel [${ANCHOR_ATTRIBUTE}]`);
  if (!element) return undefined;
  return {
    element,
    anchor: anchorSchema.parse(JSON.parse(element.getAttribute(ANCHOR_ATTRIBUTE)!))
  };
}

/** Turns places in JupyterLab into anchors. It throws a MuseError where it cannot. */
export class Targets {
  constructor(private readonly services: Services) {}

  /** Undefined if there is nothing at that spot. */
  at(spot: Spot, purpose: Purpose): Target | undefined {
    const { app, documents, browsers, trans } = this.services;
    // Text that is still selected somewhere else is not what the user means.
    const region = spot.node.closest(REGIONS);
    const selected =
      spot.selected && region?.contains(spot.selected.node) ? spot.selected : undefined;
    const node = selected?.node ?? spot.node;

    const inPanel = anchoredAt(node)?.anchor;
    if (inPanel) return this.inPanel(withSelection(inPanel, selected?.selection));
    if (node.closest('.jp-DirListing')) {
      const items = [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])];
      return this.files(items.filter(({ type }) => type !== 'directory').map(({ path }) => path));
    }
    const widget = [...app.shell.widgets('main')].find(each => each.node.contains(node));
    if (widget instanceof NotebookPanel)
      return this.inNotebook(widget, { node, selected }, purpose);
    const context = widget && documents.contextForWidget(widget);
    if (!context) return undefined;
    if (context.model.dirty) {
      throw new MuseError(
        trans.__('Save %1 first. MUSE reads the saved file.', PathExt.basename(context.path))
      );
    }
    const editor = (widget as { content?: { editor?: unknown } }).content?.editor;
    return this.files([context.path], anchor =>
      editor ? this.inEditor(anchor, editor) : withSelection(anchor, selected?.selection)
    );
  }

  inPanel(anchor: Anchor): Target | undefined {
    const panel = this.services.notebooks.currentWidget;
    return panel ? { panel, anchors: () => [anchor] } : undefined;
  }

  cells(widgets: readonly CellWidget[]): Target | undefined {
    const { notebooks, trans } = this.services;
    const panel = notebooks.find(({ content }) => content.widgets.includes(widgets[0]!));
    const ids = widgets.map(({ model }) => model.id);
    const anchors = ({ notebook }: NotebookDocument): Anchor[] =>
      ids.flatMap(id => notebook.cell(id) ?? []).map(cell => cellAnchor(trans, cell));
    return panel && { panel, anchors };
  }

  /** Paths are from the server's root. */
  files(paths: readonly string[], narrow = (anchor: Anchor) => anchor): Target | undefined {
    if (!paths[0]) return undefined;
    const panel = this.notebookFor(paths[0]);
    const folder = PathExt.dirname(panel.context.path);
    const anchors = paths.map(path =>
      narrow(fileAnchor(PathExt.relative(`/${folder}`, `/${path}`)))
    );
    return { panel, anchors: () => anchors };
  }

  private inNotebook(
    panel: NotebookPanel,
    { node, selected }: Spot,
    purpose: Purpose
  ): Target | undefined {
    const { trans } = this.services;
    const { content } = panel;
    const widget = content.widgets.find(cell => cell.node.contains(node)) ?? content.activeCell;
    if (!widget) return undefined;
    const chosen = content.widgets.filter(cell => content.isSelectedOrActive(cell));
    if (purpose === 'ask' && !selected && chosen.length > 1) return this.cells(chosen);
    const { id } = widget.model;
    const anchors = ({ notebook }: NotebookDocument): Anchor[] => {
      const cell = notebook.cell(id);
      if (!cell) return [];
      const [whole, output] = [cellAnchor(trans, cell), outputAnchor(trans, cell)];
      if (node.closest('.jp-OutputArea')) return [withSelection(output, selected?.selection)];
      if (node.closest('.jp-MarkdownOutput')) return [withSelection(whole, selected?.selection)];
      const anchor = node.closest('.cm-editor') ? this.inEditor(whole, widget.editor) : whole;
      return [purpose === 'verify' && !anchor.selection && cell.type === 'code' ? output : anchor];
    };
    return { panel, anchors };
  }

  /** An editor draws only the lines in view, so its own selection is read and not the page's. */
  private inEditor(anchor: Anchor, editor: unknown): Anchor {
    if (!(editor instanceof CodeMirrorEditor)) return anchor;
    const { doc, selection: ranges } = editor.state;
    const { from, to } = ranges.main;
    const [first, last] = [doc.lineAt(from), doc.lineAt(Math.max(from, to - 1))];
    const selection = inItsLine(
      doc.sliceString(first.from, from),
      doc.sliceString(from, to),
      doc.sliceString(to, doc.lineAt(to).to)
    );
    if (!selection) return anchor;
    return withLines(this.services.trans, anchor, [first.number, last.number], selection);
  }

  /** A run's file goes with the notebook that made it. Against another, its numbers would fail. */
  private notebookFor(path: string): NotebookPanel {
    const { app, notebooks, trans } = this.services;
    const made = ({ context }: NotebookPanel): boolean => {
      const { runs = [] } =
        notebookMetadataSchema.safeParse(context.model.getMetadata('muse')).data ?? {};
      return [checksDir(context.path), ...runs.map(({ dir }) => dir)].some(dir =>
        path.startsWith(`${PathExt.join(PathExt.dirname(context.path), dir)}/`)
      );
    };
    const current = notebooks.currentWidget;
    const panel =
      current && (!path.includes('.muse/') || made(current)) ? current : notebooks.find(made);
    if (panel) return panel;
    throw new MuseError(
      hasPagePerDocument(app)
        ? trans.__(
            'This works only beside the notebook. Ask about %1 in the notebook’s tab, where “Verify everything” checks the report.',
            PathExt.basename(path)
          )
        : trans.__('Open the notebook that %1 belongs to, and try again.', PathExt.basename(path))
    );
  }
}
