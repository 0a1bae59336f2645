import { Time } from '@jupyterlab/coreutils';
import { closeIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { VersionView } from '../../run/steering-view';
import type { Diff } from '../../trace/steering';
import { Working } from '../chat/progress';
import { Button, IconButton, once } from '../common/controls';
import { Mark } from '../common/mark';
import { useDocument, useFocusRequest, useHost, useLive } from '../hooks';
import { Diffs } from './diffs';
import { Figures } from './figures';

/** How the latest rewind or return is going. It stays in view while the cards change under it. */
export function Moving({ agentWorks }: { agentWorks: boolean }): JSX.Element | null {
  const { trans } = useHost();
  const { session } = useDocument();
  const { steering } = session;
  const moving = useLive(steering, () => steering.view.moving);
  const key = JSON.stringify(moving);
  const [closed, close] = React.useState(moving?.status === 'done' ? key : undefined);
  // Once the agent has gone on, or another move has begun, the notice is old news.
  if (closed !== key && moving?.status === 'done' && agentWorks) close(key);
  if (closed && moving?.status === 'working') close(undefined);
  if (!moving || closed === key) return null;
  const { status, message, undo } = moving;
  return (
    <section className="muse-Moving" data-status={status} aria-label={trans.__('Going back')}>
      {status === 'working' ? (
        <Working
          message={message}
          onCancel={moving.elsewhere ? undefined : () => void session.stop()}
        />
      ) : (
        <>
          <Mark kind={status} />
          <p role={status === 'failed' ? 'alert' : 'status'}>
            {message}{' '}
            {undo && (
              <Button look="link" onClick={once(() => steering.goTo(undo))}>
                {trans.__('Undo')}
              </Button>
            )}
          </p>
          <IconButton icon={closeIcon} label={trans.__('Close')} onClick={() => close(key)} />
        </>
      )}
    </section>
  );
}

/** It is read only while open, and again whenever `present` is another object. */
function Difference({ id, present }: { id: string; present: object }): JSX.Element {
  const { trans } = useHost();
  const { steering } = useDocument().session;
  const [open, setOpen] = React.useState(false);
  const [diffs, setDiffs] = React.useState<readonly Diff[]>();
  React.useEffect(() => {
    let current = true;
    if (open) void steering.diff(id).then(found => current && setDiffs(found));
    return () => void (current = false);
  }, [open, steering, id, present]);
  return (
    <details className="muse-Fold" onToggle={event => setOpen(event.currentTarget.open)}>
      <summary>{trans.__('What has changed since')}</summary>
      {diffs && <Diffs diffs={diffs} />}
      {diffs?.length === 0 && <p className="muse-Hint">{trans.__('No changed cell to show.')}</p>}
    </details>
  );
}

/** The list is at the foot of the cards, so it opens out of sight. */
function reveal({ target, currentTarget: list }: React.SyntheticEvent<HTMLDetailsElement>): void {
  if (target === list && list.open) list.scrollIntoView({ block: 'nearest' });
}

function openFold(summary: HTMLElement): void {
  summary.closest('details')!.open = true;
}

export function Versions(): JSX.Element | null {
  const { trans } = useHost();
  const { steering } = useDocument().session;
  const view = useLive(steering, () => steering.view);
  const { versions, moving } = view;
  const busy = moving?.status === 'working';
  const summary = useFocusRequest<HTMLElement>('versions', openFold);
  if (versions.length === 0) return null;
  const item = ({ id, title, time, figures }: VersionView): JSX.Element => (
    <li key={id} className="muse-Repair" aria-label={title}>
      <p>
        <b>{title}</b>
        <span className="muse-Hint">{Time.format(new Date(time))}</span>
      </p>
      <Figures after={figures} />
      <Difference id={id} present={view} />
      <div className="muse-Actions">
        <Button aria-disabled={busy} onClick={once(() => busy || steering.goTo(id))}>
          {trans.__('Go back to this')}
        </Button>
      </div>
    </li>
  );
  return (
    <details className="muse-Fold muse-Versions" onToggle={reveal}>
      <summary ref={summary}>
        {trans._n('%1 earlier version', '%1 earlier versions', versions.length)}
      </summary>
      <ol>{versions.toReversed().map(item)}</ol>
    </details>
  );
}
