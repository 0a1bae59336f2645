import * as React from 'react';
import { forAgent } from '../anchors';
import { Button, Form } from '../common/controls';
import { DriverPicker, ListingProblems } from '../common/driver-picker';
import { SetUpLink } from '../common/set-up-link';
import { useDocument, useHost, useLive } from '../hooks';
import { Chips } from './chips';
import { useChoice } from './choice';
import { MentionBox } from './mention-box';

interface Props {
  /** Whether the data-science agent takes messages, or even waits for an answer in words. */
  readonly agent: 'closed' | 'open' | 'asking';
  /** It is in the middle of something that a message could interrupt. */
  readonly working: boolean;
}

/** Enter asks MUSE, which changes nothing. Only the other button reaches the agent. */
export const Composer = React.memo(function Composer({ agent, working }: Props) {
  const { trans, state } = useHost();
  const { session, chat } = useDocument();
  const { text, anchors } = useLive(chat, () => chat.value);
  const choice = useChoice();
  const typed = text.trim() !== '';
  const filled = typed || anchors.length > 0;
  // Whoever has dragged something here is asking about it.
  const answering = agent === 'asking' && anchors.length === 0;

  const send = async (to: 'muse' | 'agent', ...how: [{ interrupt: true }?]): Promise<void> => {
    const driver = await choice.settle();
    // Read again: a second Enter may have sent it while the models were listed.
    const { anchors } = chat.value;
    const message = chat.value.text.trim();
    if (!driver || (!message && (to === 'agent' || anchors.length === 0))) return;
    chat.set({ text: '', anchors: [] });
    state.set({ focus: 'request' });
    if (to === 'muse') await session.inquiry.ask(message, anchors, driver);
    else await session.send(forAgent(message, anchors, session.view), driver, ...how);
  };
  return (
    <Form className="muse-Composer" onSubmit={() => void send(answering ? 'agent' : 'muse')}>
      <Chips
        anchors={anchors}
        onRemove={removed => {
          chat.set({ anchors: anchors.filter(anchor => anchor !== removed) });
          state.set({ focus: 'request' });
        }}
      />
      <div className="muse-Inline">
        <MentionBox
          placeholder={
            answering
              ? trans.__('Answer in your own words…')
              : anchors.length > 0
                ? trans.__('Ask about it…')
                : trans.__('Ask, or drag here…')
          }
        />
        <Button type="submit" look={filled ? 'primary' : 'plain'} aria-disabled={!filled}>
          {answering
            ? trans.__('Answer')
            : filled && !typed
              ? trans.__('Explain')
              : trans.__('Ask')}
        </Button>
      </div>
      {filled && (
        <div className="muse-Composer-more">
          {choice.offered ? (
            <DriverPicker choice={choice} builtin={trans.__('No model: facts only')} />
          ) : (
            <div className="muse-Hint">
              {trans.__('No model is set up: facts only.')}
              <SetUpLink />
            </div>
          )}
          {typed && answering && (
            <Button onClick={() => void send('muse')}>{trans.__('Ask MUSE instead')}</Button>
          )}
          {typed && !answering && agent !== 'closed' && (
            <Button
              title={trans.__('The agent can change the notebook. Asking changes nothing.')}
              onClick={() => void send('agent')}
            >
              {trans.__('Send to the agent')}
            </Button>
          )}
          {typed && working && choice.offered && choice.driver !== 'builtin' && (
            <Button
              title={trans.__('Ends the step that is running, so that the agent reads this now.')}
              onClick={() => void send('agent', { interrupt: true })}
            >
              {trans.__('Interrupt and send')}
            </Button>
          )}
        </div>
      )}
      {filled && <ListingProblems />}
    </Form>
  );
});
