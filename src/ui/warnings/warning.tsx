import * as React from 'react';
import type { Warning } from '../../monitor/warning';
import { anchored, warningAnchor } from '../anchors';
import { LineList, LinkText } from '../cards/line';
import { Button, Field, Form, once, TextBox } from '../common/controls';
import { useDocument, useFocusRequest, useHost, usePanel } from '../hooks';
import { askAbout } from '../host';
import { revise } from '../steer/revise';
import { placeOf } from './select';
import { Sign } from './sign';
import { severityName } from './words';

interface Props {
  readonly warning: Warning;
}

function Why({ warning: { why, evidence, repairs, judgedBy } }: Props): JSX.Element {
  const { trans } = useHost();
  return (
    <div className="muse-Why">
      <p>{why}</p>
      {evidence.length > 0 && (
        <div>
          <p className="muse-Label">{trans.__('What was found')}</p>
          <LineList lines={evidence} />
        </div>
      )}
      {repairs.length > 0 && (
        <div>
          <p className="muse-Label">{trans.__('What you can do')}</p>
          <ul className="muse-Findings">
            {repairs.map((repair, index) => (
              <li key={index}>{repair}</li>
            ))}
          </ul>
        </div>
      )}
      {judgedBy && (
        <p className="muse-Hint">
          {trans.__('This is the opinion of the model %1, which can be wrong.', judgedBy)}
        </p>
      )}
    </div>
  );
}

function DismissForm({ warning: { key }, reason }: Props & { reason: string }): JSX.Element {
  const { trans, state } = useHost();
  const { session } = useDocument();
  const box = useFocusRequest<HTMLTextAreaElement>('reason');
  const dismiss = (): void => {
    if (!reason.trim()) return box.current!.focus();
    session.dismiss(key, reason.trim());
    state.set({ dismissing: undefined, focus: 'dismissed' });
  };
  return (
    <Form className="muse-Why" onSubmit={dismiss}>
      <Field label={trans.__('Why is this not a problem?')}>
        <TextBox
          ref={box}
          rows={2}
          value={reason}
          placeholder={trans.__('Your reason is saved with the notebook')}
          onChange={({ target }) => state.set({ dismissing: { key, reason: target.value } })}
        />
      </Field>
      <div className="muse-Actions">
        <Button type="submit" look="primary" aria-disabled={!reason.trim()}>
          {trans.__('Dismiss')}
        </Button>
        <Button onClick={() => state.set({ dismissing: undefined, focus: `warning ${key}` })}>
          {trans.__('Cancel')}
        </Button>
      </div>
    </Form>
  );
}

export function WarningView({ warning }: Props): JSX.Element {
  const host = useHost();
  const { trans, state } = host;
  const document = useDocument();
  const { key, severity, title, message, file } = warning;
  const ref = useFocusRequest<HTMLElement>(`warning ${key}`);
  const [explained, setExplained] = React.useState(false);
  React.useEffect(() => {
    if (explained) ref.current?.scrollIntoView({ block: 'nearest' });
  }, [explained, ref]);
  const reason = usePanel(({ dismissing }) =>
    dismissing?.key === key ? dismissing.reason : undefined
  );
  return (
    <section
      ref={ref}
      className="muse-Warning"
      aria-label={title}
      tabIndex={-1}
      {...anchored(warningAnchor(warning))}
    >
      <p className="muse-Warning-title">
        <Sign severity={severity} />
        <span>{trans.__('%1: %2', severityName(trans, severity), title)}</span>
      </p>
      <p>{message}</p>
      <div className="muse-Actions">
        <Button look="link" aria-expanded={explained} onClick={() => setExplained(!explained)}>
          {trans.__('Why this warning?')}
        </Button>
        <Button look="link" onClick={once(() => revise(host, document, { type: 'warning', key }))}>
          {trans.__('Revise')}
        </Button>
        <LinkText links={[placeOf(warning)]}>
          {file ? trans.__('Open the report') : trans.__('Show the line')}
        </LinkText>
        <Button look="link" onClick={() => askAbout(state, document, [warningAnchor(warning)])}>
          {trans.__('Ask about it')}
        </Button>
        {reason === undefined && (
          <Button
            look="link"
            onClick={() => state.set({ dismissing: { key, reason: '' }, focus: 'reason' })}
          >
            {trans.__('Dismiss…')}
          </Button>
        )}
      </div>
      {explained && <Why warning={warning} />}
      {reason !== undefined && <DismissForm warning={warning} reason={reason} />}
    </section>
  );
}

export function WarningList({ warnings }: { warnings: readonly Warning[] }): JSX.Element {
  return (
    <>
      {warnings.map(warning => (
        <WarningView key={warning.key} warning={warning} />
      ))}
    </>
  );
}
