import { isUntouched } from './cells';
import type { Desk } from './desk';
import { masked } from './observation';

/** Cuts between words, since half a secret would not be recognised. */
function start(text: string): string {
  return text.length <= 160 ? text : `${text.slice(0, 160).replace(/\S*$/, '')}…`;
}

/** One line for each cell of the notebook, for a model. */
export function outline(desk: Desk): Promise<string> {
  const { cells, executions, stages } = desk.state();
  const lines = desk.notebook.cells().flatMap(({ id, type, source, executionCount }) => {
    if (!source.trim()) return [];
    const tag = cells.get(id)?.tag;
    const last = executions.get(id);
    const outdated = (last?.seq ?? 0) < (stages.find(stage => stage.id === tag?.stage)?.seq ?? 0);
    const pending = stages.some(stage => stage.id === tag?.stage && stage.status === 'pending');
    const notes = [
      type,
      tag ? `stage ${tag.stage}` : "the user's",
      tag && !isUntouched(desk, id) && 'edited by the user',
      last && last.status !== 'ok' && last.status,
      last && tag?.role === 'step' && (outdated || pending) && 'from an earlier attempt',
      type === 'code' && executionCount === null && 'not run'
    ];
    const text = tag?.role === 'step' ? tag.title : source.trim().replace(/\s*\n\s*/g, ' ⏎ ');
    return [`${id} (${notes.filter(Boolean).join(', ')}): ${start(text)}`];
  });
  return masked(desk, lines.join('\n') || 'The notebook is empty.');
}
