import * as React from 'react';
import type { Driver } from '../../trace/events';
import { Button, Form, TextBox } from '../common/controls';
import { DriverPicker, ListingProblems, useDriverChoice } from '../common/driver-picker';
import { useDocument, useFocusRequest, useHost, useLive } from '../hooks';

interface Props {
  readonly driver: Driver;
  /** The model waits for an answer, which need not be one of its options. */
  readonly answering: boolean;
}

/** The box for follow-up requests. They go to the run's model, or to the default one. */
export const Composer = React.memo(function Composer({ driver, answering }: Props) {
  const { trans, models } = useHost();
  const { session, request } = useDocument();
  const text = useLive(request, () => request.value.text);
  const choice = useDriverChoice(driver === 'builtin' ? undefined : driver);
  const box = useFocusRequest<HTMLTextAreaElement>('request');
  const send = async (): Promise<void> => {
    const chosen = await choice.settle();
    // Read again: a second Enter may have sent it while the models were listed.
    const message = request.value.text.trim();
    if (!chosen || !message) return;
    request.set({ text: '' });
    await session.send(message, chosen);
  };
  return (
    <Form className="muse-Composer" onSubmit={() => void send()}>
      <div className="muse-Inline">
        <TextBox
          ref={box}
          rows={1}
          value={text}
          aria-label={trans.__('Follow-up request')}
          placeholder={
            answering ? trans.__('Answer in your own words…') : trans.__('Ask for more…')
          }
          onFocus={() => void models.list()}
          onChange={({ target }) => request.set({ text: target.value })}
        />
        <Button type="submit" look={text ? 'primary' : 'plain'} aria-disabled={!text.trim()}>
          {trans.__('Send')}
        </Button>
      </div>
      {text &&
        (choice.offered ? (
          <>
            <DriverPicker choice={choice} />
            <ListingProblems />
          </>
        ) : (
          <span className="muse-Hint">
            {trans.__('Requests need a model, and none is set up.')}
          </span>
        ))}
    </Form>
  );
});
