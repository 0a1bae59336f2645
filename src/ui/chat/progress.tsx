import * as React from 'react';
import type { Exchange } from '../../run/inquiry-view';
import type { Approval } from '../../verify/bench';
import { Button, once } from '../common/controls';
import { Mark, Notice } from '../common/mark';
import { useDocument, useHost } from '../hooks';

export function ApprovalView(props: {
  approval: Approval;
  onAnswer(agreed: boolean): void;
}): JSX.Element {
  const { trans } = useHost();
  const { approval, onAnswer } = props;
  const heading = {
    consent: trans.__('Before anything is sent'),
    replay: trans.__('Run the cells again, in a separate copy?'),
    files: trans.__('Run code that could change your files?'),
    network: trans.__('Let this code use the network?'),
    reading: trans.__('Allow this, though it may show passwords?')
  }[approval.topic];
  return (
    <div className="muse-Offer" role="group" aria-label={heading} tabIndex={-1}>
      <div role="alert">
        <h4>{heading}</h4>
        <p>{approval.text}</p>
      </div>
      <div className="muse-Actions">
        <Button look="primary" data-muse-press="allow" onClick={once(() => onAnswer(true))}>
          {trans.__('Allow')}
        </Button>
        <Button data-muse-press="refuse" onClick={once(() => onAnswer(false))}>
          {trans.__('Do not allow')}
        </Button>
      </div>
    </div>
  );
}

export function Working(props: { message?: string; onCancel?: () => void }): JSX.Element {
  const { trans } = useHost();
  return (
    <div className="muse-Working">
      <Mark kind="running" />
      <span className="muse-Hint">{props.message ?? trans.__('Working')}</span>
      {props.onCancel && (
        <Button look="link" onClick={once(props.onCancel)}>
          {trans.__('Cancel')}
        </Button>
      )}
    </div>
  );
}

/** What an exchange is doing or waiting for, or why it ended early. */
function Status({ exchange }: { exchange: Exchange }): JSX.Element | null {
  const { trans } = useHost();
  const { inquiry } = useDocument().session;
  const { id, status, message, approval } = exchange;
  switch (status) {
    case 'working':
      return <Working message={message} onCancel={() => inquiry.cancel(id)} />;
    case 'waiting':
      return approval ? (
        <ApprovalView approval={approval} onAnswer={agreed => inquiry.approve(id, agreed)} />
      ) : null;
    case 'stopped':
      return <Notice kind="paused">{message ?? trans.__('Stopped before it had ended.')}</Notice>;
    case 'failed':
      return <Notice kind="failed">{message ?? trans.__('Could not go on.')}</Notice>;
    default:
      return null;
  }
}

/** The foot of an exchange: its status, what it has cost, and whether it could be kept. */
export function Progress({ exchange }: { exchange: Exchange }): JSX.Element {
  const { trans } = useHost();
  const { tokens, unkept } = exchange;
  return (
    <>
      <Status exchange={exchange} />
      {!!tokens && <p className="muse-Hint">{trans.__('%1 tokens', tokens.toLocaleString())}</p>}
      {unkept && (
        <Notice kind="attention">{trans.__('This will be gone after a reload. %1', unkept)}</Notice>
      )}
    </>
  );
}
