import { caretDownEmptyThinIcon, caretUpEmptyThinIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { ChatMessage } from '../../trace/state';
import { Icon } from '../common/controls';
import { Markdown } from '../common/rendered';
import { useHost } from '../hooks';

interface Props {
  readonly chat: readonly ChatMessage[];
  /** The goal was a request, so its answer is here and not on the cards. */
  readonly isRequest: boolean;
}

/** Folded, it shows the start of the last reply and leaves the room to the cards. */
export const Messages = React.memo(function Messages({ chat, isRequest }: Props) {
  const { trans } = useHost();
  // The first message is the goal. Any from the user after a fold opens it, to show the answer.
  const [foldedAt, setFoldedAt] = React.useState(isRequest ? undefined : 1);
  const open = foldedAt === undefined || chat.slice(foldedAt).some(({ from }) => from === 'user');
  const reply = chat.findLast(({ from }) => from !== 'user');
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
      {!open && reply && (
        <div className="muse-Chat-preview" onClick={() => setFoldedAt(undefined)}>
          <Markdown text={reply.text} />
        </div>
      )}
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
