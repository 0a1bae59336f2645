import * as React from 'react';
import type { VerificationView } from '../../run/inquiry-view';
import type { Plan } from '../../trace/inquiry';
import { useChoice } from '../chat/choice';
import { Button, Form, TextBox } from '../common/controls';
import { ListingProblems } from '../common/driver-picker';
import { useDocument, useHost } from '../hooks';

function OwnPlan({ id }: { id: string }): JSX.Element | null {
  const { trans, models } = useHost();
  const { inquiry } = useDocument().session;
  const choice = useChoice();
  const [text, setText] = React.useState('');
  const settling = React.useRef(false);
  if (!choice.offered) return null;
  const run = async (): Promise<void> => {
    if (!text.trim() || settling.current) return;
    settling.current = true;
    const driver = await choice.settle();
    settling.current = false;
    if (!driver) return;
    setText('');
    await inquiry.chooseOwn(id, text.trim(), driver);
  };
  return (
    <>
      <Form className="muse-Inline" onSubmit={() => void run()}>
        <TextBox
          rows={1}
          value={text}
          aria-label={trans.__('Your own check')}
          placeholder={trans.__('Or your own…')}
          onFocus={() => void models.list()}
          onChange={({ target }) => setText(target.value)}
        />
        <Button type="submit" look={text ? 'primary' : 'plain'} aria-disabled={!text.trim()}>
          {trans.__('Check')}
        </Button>
      </Form>
      {text && <ListingProblems />}
    </>
  );
}

/** The ways to check one claim, and with a model a box for the user's own. */
export function Plans({ verification }: { verification: VerificationView }): JSX.Element {
  const { trans, state } = useHost();
  const { inquiry } = useDocument().session;
  const { id, plans, chosen } = verification;
  const choose = (planId: string): void => {
    // The buttons are about to go, and the keyboard must not be lost with them.
    if (!chosen) state.set({ focus: `check ${id}` });
    void inquiry.choose(id, planId);
  };
  const button = (plan: Plan): JSX.Element => (
    <Button key={plan.id} onClick={({ detail }) => detail > 1 || choose(plan.id)}>
      <b>{plan.title}</b> <span className="muse-Hint">{plan.detail}</span>
    </Button>
  );
  const informing = plans.filter(plan => !plan.decides);
  return (
    <div className="muse-Plans" role="group" aria-label={trans.__('Ways to check it')}>
      {plans.filter(plan => plan.decides).map(button)}
      {informing.length > 0 && (
        <p className="muse-Label">{trans.__('Evidence only, no verdict')}</p>
      )}
      {informing.map(button)}
      <OwnPlan id={id} />
    </div>
  );
}
