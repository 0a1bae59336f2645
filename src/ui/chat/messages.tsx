import { caretDownEmptyThinIcon, caretUpEmptyThinIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { ChatMessage } from '../../trace/state';
import { Icon } from '../common/controls';
import { Markdown } from '../common/rendered';
import { useHost } from '../hooks';

export const Messages = React.memo(function Messages({ chat }: { chat: readonly ChatMessage[] }) {
  const { trans } = useHost();
  // Folding hides the messages so far. A request by the user unfolds it, to show the answer.
  const [foldedAt, setFoldedAt] = React.useState<number>();
  const open = foldedAt === undefined || chat.slice(foldedAt).some(({ from }) => from === 'user');
  const names = { user: trans.__('You'), agent: trans.__('Agent'), muse: trans.__('MUSE') };
  return (
    <section className="muse-Chat">
      <button
        type="button"
        className="muse-Chat-toggle"
        aria-expanded={open}
        onClick={() => setFoldedAt(open ? chat.length : undefined)}
      >
        <span className="muse-Label">{trans.__('Chat (%1)', chat.length)}</span>
        <Icon icon={open ? caretDownEmptyThinIcon : caretUpEmptyThinIcon} />
      </button>
      {open && (
        <div className="muse-Chat-log" role="log" aria-label={trans.__('Chat')} tabIndex={0}>
          <ol>
            {chat.map(({ seq, from, text }) => (
              <li key={seq} className="muse-Message" data-from={from} aria-label={names[from]}>
                {from === 'user' ? text : <Markdown text={text} />}
              </li>
            ))}
          </ol>
        </div>
      )}
    </section>
  );
});
