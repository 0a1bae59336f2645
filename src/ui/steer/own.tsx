import * as React from 'react';
import type { RevisionView } from '../../run/steering-view';
import { pipelineStage } from '../../trace/stages';
import { Button, Form, TextBox } from '../common/controls';
import { FramingForm } from '../framing/framing-form';
import { useDocument, useHost, useLive } from '../hooks';

interface Props {
  readonly revision: RevisionView;
}

/** The user's words become one more repair, whose hand-off they can read before they apply it. */
export function OwnWords({ revision: { id, status } }: Props): JSX.Element {
  const { trans } = useHost();
  const { steering } = useDocument().session;
  const [text, setText] = React.useState('');
  const ready = text.trim() !== '' && status === 'choosing';
  const add = (): void => {
    if (!ready) return;
    setText('');
    void steering.propose(id, { intent: text });
  };
  return (
    <Form className="muse-Inline" onSubmit={add}>
      <TextBox
        rows={1}
        value={text}
        aria-label={trans.__('Your own change')}
        placeholder={trans.__('In your own words…')}
        onChange={({ target }) => setText(target.value)}
      />
      <Button type="submit" look={ready ? 'primary' : 'plain'} aria-disabled={!ready}>
        {trans.__('Add')}
      </Button>
    </Form>
  );
}

/** On a stage of the built-in analyst's run, each of its decisions can be changed. */
export function OwnChoices({ revision: { id, cardId, status } }: Props): JSX.Element | null {
  const { trans, state } = useHost();
  const { session } = useDocument();
  const { runs, cards } = useLive(session, () => session.view);
  const [open, setOpen] = React.useState(false);
  const run = runs.at(-1)?.state;
  const card = cards.find(one => one.id === cardId);
  if (run?.driver !== 'builtin' || !run.framing) return null;
  if (card?.run !== run.id || !pipelineStage(card.stage ?? '')) return null;
  const toggle = (): void => {
    setOpen(!open);
    state.set({ focus: open ? `revision ${id}` : 'framing' });
  };
  return (
    <>
      <p>
        <Button look="link" aria-expanded={open} onClick={toggle}>
          {trans.__('Your own choices…')}
        </Button>
      </p>
      {open && (
        <FramingForm
          framing={run.framing}
          hints={run.hints}
          byAnalyst
          action={trans.__('Add as a repair')}
          blocked={status !== 'choosing'}
          onSubmit={hints => void session.steering.propose(id, { hints })}
          onClose={toggle}
        />
      )}
    </>
  );
}
