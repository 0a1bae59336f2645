import * as React from 'react';
import { anchored, cellAnchor, outputAnchor } from '../anchors';
import { Markdown, Python, RenderedOutput } from '../common/rendered';
import { useDocument, useHost, useLive } from '../hooks';
import { LinkText } from './line';
import { useSeen } from './seen';

function CellContent({ cellId }: { cellId: string }): JSX.Element {
  const { trans } = useHost();
  const { notebook } = useDocument();
  const cell = useLive(notebook, () => notebook.cell(cellId));
  if (!cell) return <p className="muse-Hint">{trans.__('This cell is not in the notebook.')}</p>;
  return (
    <>
      <div {...anchored(cellAnchor(trans, cell))}>
        {cell.type === 'markdown' ? (
          <Markdown text={cell.source} />
        ) : (
          <pre className="muse-Code">
            <LinkText links={[{ type: 'cell', cellId }]} className="muse-Code-link">
              <Python code={cell.source} />
            </LinkText>
          </pre>
        )}
      </div>
      <div {...anchored(outputAnchor(trans, cell))}>
        {cell.outputs.map((output, index) => (
          <RenderedOutput key={index} output={output} />
        ))}
      </div>
    </>
  );
}

/** L5: a cell's code and outputs, rendered once it has been scrolled to. */
export const CellView = React.memo(function CellView({ cellId }: { cellId: string }) {
  const [ref, seen] = useSeen<HTMLDivElement>();
  return (
    <div className="muse-Cell" data-seen={seen} ref={ref}>
      {seen && <CellContent cellId={cellId} />}
    </div>
  );
});
