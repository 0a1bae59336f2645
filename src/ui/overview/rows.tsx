import { caretDownEmptyThinIcon, caretUpEmptyThinIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { RowFlow } from '../../run/overview';
import { LinkText } from '../cards/line';
import { Icon } from '../common/controls';
import { useHost } from '../hooks';
import { RowSteps, RowStream } from '../pictures/row-flow';

/** The stream of rows, which opens to give each step in words. */
export const Rows = React.memo(function Rows({ flow }: { flow: RowFlow }) {
  const { trans } = useHost();
  const [isOpen, setOpen] = React.useState(false);
  return (
    <section className="muse-Rows" aria-label={trans.__('Where the rows went')}>
      <button
        type="button"
        title={trans.__('The rows after each step')}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <RowStream trans={trans} flow={flow} />
        <Icon icon={isOpen ? caretUpEmptyThinIcon : caretDownEmptyThinIcon} />
      </button>
      {isOpen && <RowSteps trans={trans} flow={flow} Linked={LinkText} />}
    </section>
  );
});
