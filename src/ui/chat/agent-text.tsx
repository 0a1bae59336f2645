import * as React from 'react';
import { escapeMarkdown } from '../../agent/markdown';
import { Markdown } from '../common/rendered';
import { useDocument, useHost } from '../hooks';

/** An id as MUSE or JupyterLab makes one, with the word and the quotes that a model puts around it. */
const CELL_ID = /(?:\bcell )?`?\b([\da-f]{8}(?:-[\da-f-]{27})?)\b`?/gi;
const ADDRESS = '#muse-cell-';

/** What the agent says. A cell's id means nothing to a person, so it shows as a link to the cell. */
export function AgentText({ text }: { text: string }): JSX.Element {
  const host = useHost();
  const { notebook } = useDocument();
  const linked = text.replace(CELL_ID, (whole, id: string) => {
    const cell = notebook.cell(id);
    if (!cell) return whole;
    const name = cell.muse?.title ?? host.trans.__('cell %1', notebook.cells().indexOf(cell) + 1);
    return `[${escapeMarkdown(name)}](${ADDRESS}${id})`;
  });
  const follow = (event: React.MouseEvent): void => {
    const href = (event.target as Element).closest('a')?.getAttribute('href');
    if (!href?.startsWith(ADDRESS)) return;
    event.preventDefault();
    event.stopPropagation();
    void host.follow([{ type: 'cell', cellId: href.slice(ADDRESS.length) }]);
  };
  return (
    <div onClickCapture={follow}>
      <Markdown text={linked} />
    </div>
  );
}
