import { closeIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { RevisionView } from '../../run/steering-view';
import { IconButton } from '../common/controls';
import { useDocument, useFocusRequest, useHost } from '../hooks';
import { Offers } from './offers';
import { Outcome } from './outcome';

function Revision({ revision }: { revision: RevisionView }): JSX.Element | null {
  const { trans } = useHost();
  const { steering } = useDocument().session;
  const { id, status, revised, text, repairs, chosen, undo } = revision;
  const ref = useFocusRequest<HTMLElement>(`revision ${id}`);
  const [closedAs, closeAs] = React.useState<RevisionView['status']>();
  const offering =
    status === 'choosing' || status === 'previewing' || (status === 'waiting' && !chosen);
  // Repairs, previews and approvals arrive below where the user is looking.
  React.useEffect(() => {
    const { activeElement: active } = document;
    if (!(offering || status === 'waiting') || !active || !ref.current?.contains(active)) return;
    (active.closest('.muse-Repair') ?? ref.current).scrollIntoView({ block: 'nearest' });
  }, [offering, status, repairs.length, ref]);
  if (closedAs === status) return null;
  const heading = {
    choosing: trans.__('Revise'),
    previewing: trans.__('Revise'),
    waiting: trans.__('Revise'),
    queued: trans.__('Revising'),
    applying: trans.__('Revising'),
    applied: trans.__('Revised'),
    undone: trans.__('Revision undone'),
    stopped: trans.__('Revision not finished'),
    failed: trans.__('Revision failed')
  }[status];
  // One that ended half way stays, since it holds the way back.
  const close =
    status === 'choosing' || (status === 'failed' && !undo)
      ? () => steering.cancel(id)
      : (status === 'applied' || status === 'undone') && (() => closeAs(status));
  return (
    <section
      ref={ref}
      className="muse-Revision"
      data-status={status}
      aria-label={trans.__('Revision')}
      tabIndex={-1}
    >
      <header>
        <p className="muse-Label" aria-live="polite">
          {heading}
        </p>
        {close && <IconButton icon={closeIcon} label={trans.__('Close')} onClick={close} />}
      </header>
      {offering && revised.type === 'warning' && <p className="muse-Hint">{text}</p>}
      {offering ? <Offers revision={revision} /> : <Outcome revision={revision} />}
    </section>
  );
}

export function Revisions({ revisions }: { revisions?: readonly RevisionView[] }): JSX.Element {
  return (
    <>
      {revisions?.map(revision => (
        <Revision key={revision.id} revision={revision} />
      ))}
    </>
  );
}
