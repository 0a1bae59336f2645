import * as React from 'react';
import type { ScratchView } from '../../run/inquiry-view';
import { Button } from '../common/controls';
import { Mark } from '../common/mark';
import { Python, RenderedOutput } from '../common/rendered';
import { useHost } from '../hooks';

const ScratchCell = React.memo(function ScratchCell(props: {
  cell: ScratchView;
  /** The cell above has named the same moment and isolation. */
  likeLast: boolean;
}) {
  const host = useHost();
  const { trans } = host;
  const { title, code, status, reason, outputs, moment, isolation } = props.cell;
  const [codeShown, showCode] = React.useState(false);
  return (
    <section className="muse-Scratch" aria-label={title} data-status={status}>
      <header>
        {/* A cell that merely ran gets no tick, which would read as a verdict. */}
        {status !== 'ok' && <Mark kind={status === 'running' ? 'running' : 'attention'} />}
        <h4>{title}</h4>
      </header>
      {!props.likeLast && (
        <p className="muse-Hint">
          {trans.__('On a copy of the data as it was %1.', moment)} {isolation}
        </p>
      )}
      <div className="muse-Actions">
        <Button look="link" aria-expanded={codeShown} onClick={() => showCode(!codeShown)}>
          {codeShown ? trans.__('Hide the code') : trans.__('Show the code')}
        </Button>
        <Button look="link" onClick={({ detail }) => detail > 1 || void host.copyCell(props.cell)}>
          {trans.__('Copy into the notebook')}
        </Button>
      </div>
      {codeShown && (
        <pre className="muse-Code" tabIndex={0}>
          <Python code={code} />
        </pre>
      )}
      {outputs.map((output, index) => (
        <RenderedOutput key={index} output={output} />
      ))}
      {reason && <p>{reason}</p>}
    </section>
  );
});

export function ScratchCells({ cells }: { cells: readonly ScratchView[] }): JSX.Element {
  return (
    <>
      {cells.map((cell, index) => {
        const last = cells[index - 1];
        const likeLast = last?.moment === cell.moment && last.isolation === cell.isolation;
        return <ScratchCell key={index} cell={cell} likeLast={likeLast} />;
      })}
    </>
  );
}
