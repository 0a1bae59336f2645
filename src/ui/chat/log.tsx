import { caretDownEmptyThinIcon, caretUpEmptyThinIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { Exchange } from '../../run/inquiry-view';
import type { RevisionView } from '../../run/steering-view';
import type { ChatMessage } from '../../trace/state';
import { Button, Icon } from '../common/controls';
import { SetUpLink } from '../common/set-up-link';
import { useDocument, useHost, useLive, usePanel } from '../hooks';
import { Verification } from '../verify/verification';
import { AgentText } from './agent-text';
import { Answer } from './answer';
import { useFollowing } from './following';

type Entry = ChatMessage | Exchange;

const isMessage = (entry: Entry): entry is ChatMessage => 'from' in entry;

/** Whether this is the message by which a run records that a revision was applied. */
function tellsOf(text: string, { repairs, chosen }: RevisionView): boolean {
  return repairs.some(({ id, title }) => id === chosen && text.endsWith(`: ${title}`));
}

/** In order of time. Each list keeps its own order, even if a clock was set back. */
export function merge(messages: readonly ChatMessage[], exchanges: readonly Exchange[]): Entry[] {
  const merged: Entry[] = [];
  let next = 0;
  for (const message of messages) {
    while (exchanges[next] && exchanges[next]!.time < message.time) merged.push(exchanges[next++]!);
    merged.push(message);
  }
  return [...merged, ...exchanges.slice(next)];
}

const Message = React.memo(function Message({ message }: { message: ChatMessage }) {
  const { trans } = useHost();
  const { from, text, question } = message;
  const name = {
    user: trans.__('You, to the agent'),
    agent: trans.__('Agent'),
    muse: trans.__('MUSE')
  }[from];
  return (
    <>
      {question && (
        <li className="muse-Message" data-from="question">
          <p className="muse-Label">{trans.__('You were asked')}</p>
          {question}
        </li>
      )}
      <li className="muse-Message" data-from={from}>
        <p className="muse-Label">{question ? trans.__('Your answer') : name}</p>
        {from === 'user' ? text : <AgentText text={text} />}
        {from === 'muse' && <SetUpLink after={text} />}
      </li>
    </>
  );
});

interface Props {
  /** The last run's. The first is its goal. */
  readonly messages: readonly ChatMessage[];
  readonly exchanges: readonly Exchange[];
  /** The goal was a request, so its answer is here and not on the cards. */
  readonly isRequest: boolean;
  readonly agentListens: boolean;
}

/** Folded, it shows the start of the agent's last reply and leaves the room to the cards. */
export const Log = React.memo(function Log(props: Props) {
  const { messages, exchanges, isRequest, agentListens } = props;
  const { trans, state } = useHost();
  const { chat, session } = useDocument();
  const { revisions } = useLive(session.steering, () => session.steering.view);
  const foldedAt = useLive(chat, () => chat.value.foldedAt);
  const large = usePanel(all => !!all.chatLarge);
  const said = messages.filter(({ from }) => from === 'user').map(({ text }) => text);
  // Whatever the user starts in this page opens it, to show the answer. What follows from a revision
  // or from their own answer is on the cards, which need the room.
  const asked = messages
    .slice(isRequest ? 0 : 1)
    .filter(({ from, question }) => from === 'user' && !question)
    .filter(({ text }) => !revisions.some(one => tellsOf(text, one)));
  const started = [...exchanges, ...asked].filter(
    ({ time }) => time > performance.timeOrigin
  ).length;
  const open = large || (foldedAt ?? 0) !== started;
  const entries = merge(messages, exchanges);
  const last = entries.at(-1);
  const log = useFollowing(started, exchanges.at(-1));
  // Under an open chat, the cards have no room for a warning, a revision or the setup's form.
  const unfolding = usePanel(({ pinnedCard, focus }) =>
    focus === 'framing' || focus?.startsWith('revision ') ? focus : pinnedCard
  );
  const seen = React.useRef(unfolding);
  React.useLayoutEffect(() => {
    if (unfolding !== undefined && unfolding !== seen.current) chat.set({ foldedAt: started });
    seen.current = unfolding;
  }, [unfolding, chat, started]);

  if (!last || (exchanges.length === 0 && messages.length < 2)) return null;
  const waiting = exchanges.some(({ status }) => status === 'waiting');
  const toggle = (): void => {
    chat.set({ foldedAt: open ? started : -1 });
    state.set({ chatLarge: false });
  };
  return (
    <section className="muse-Chat" data-open={open} data-large={large}>
      <header>
        <button type="button" className="muse-Chat-toggle" aria-expanded={open} onClick={toggle}>
          <span className="muse-Label">
            {waiting ? trans.__('Waiting for you') : trans.__('Chat (%1)', entries.length)}
          </span>
          <Icon icon={open ? caretDownEmptyThinIcon : caretUpEmptyThinIcon} />
        </button>
        <Button look="link" onClick={() => state.set({ chatLarge: !large })}>
          {large ? trans.__('Show cards') : trans.__('Enlarge')}
        </Button>
      </header>
      {!open && isMessage(last) && last.from !== 'user' && (
        <div className="muse-Chat-preview" onClick={toggle}>
          <AgentText text={last.text} />
        </div>
      )}
      {open && (
        <div
          ref={log}
          className="muse-Chat-log"
          role="log"
          aria-label={trans.__('Chat')}
          tabIndex={0}
        >
          <ol>
            {entries.map(entry =>
              isMessage(entry) ? (
                <Message key={`${entry.time} ${entry.seq}`} message={entry} />
              ) : entry.kind === 'question' ? (
                <Answer
                  key={entry.id}
                  question={entry}
                  agentListens={agentListens}
                  handedOver={said.some(text => entry.handOver && text.startsWith(entry.handOver))}
                />
              ) : (
                <Verification key={entry.id} verification={entry} />
              )
            )}
          </ol>
        </div>
      )}
    </section>
  );
});
