import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';
import type { CodeMirrorEditor } from '@jupyterlab/codemirror';
import type { Warning } from '../monitor/warning';
import { groupBy, worst } from '../ui/warnings/select';

const replace = StateEffect.define<DecorationSet>();

/** Between two checks, a mark moves with its line. */
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (value, { effects, changes }) =>
    effects.find(effect => effect.is(replace))?.value ?? value.map(changes),
  provide: field => EditorView.decorations.from(field)
});

/** Marks the lines of these warnings, and no others. The text and the selection stay as they are. */
export function markLines(editor: CodeMirrorEditor, warnings: readonly Warning[]): void {
  if (!editor.state.field(marks, false)) editor.injectExtension(marks);
  const { doc } = editor.state;
  const here = warnings.filter(({ file, line }) => !file && line >= 1 && line <= doc.lines);
  const lines = [...groupBy(here, ({ line }) => line)].map(([line, own]) =>
    Decoration.line({
      class: 'muse-LineMark',
      attributes: {
        'data-severity': worst(own),
        title: own.map(({ message }) => message).join('\n')
      }
    }).range(doc.line(line).from)
  );
  editor.editor.dispatch({ effects: replace.of(Decoration.set(lines, true)) });
}
