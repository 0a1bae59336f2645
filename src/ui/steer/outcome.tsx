import * as React from 'react';
import type { RevisionView } from '../../run/steering-view';
import { ApprovalView, Working } from '../chat/progress';
import { Button, once } from '../common/controls';
import { Mark, type MarkKind, Notice } from '../common/mark';
import { useDocument, useHost, useLive } from '../hooks';
import { Figures } from './figures';
import { RepairFolds } from './repair';
import { canUndo } from './revise';

interface Props {
  readonly revision: RevisionView;
}

function Result({ revision: { result, revised, message } }: Props): JSX.Element {
  const { trans } = useHost();
  const say = (kind: MarkKind, text: string): JSX.Element => (
    <p className="muse-Working">
      <Mark kind={kind} silent />
      {text}
    </p>
  );
  const gone = result?.warningGone;
  return (
    <div className="muse-Effect" role="status" aria-label={trans.__('Result')}>
      {gone === true && say('done', trans.__('The warning is gone.'))}
      {gone === false && say('attention', trans.__('The warning is still there.'))}
      {gone === undefined &&
        revised.type === 'warning' &&
        say('unknown', trans.__('MUSE could not check whether the warning is gone.'))}
      {result && <Figures before={result.before} after={result.after} />}
      {message && <p>{message}</p>}
    </div>
  );
}

function Undo({ id, undo }: { id: string; undo: string }): JSX.Element {
  const { trans, state } = useHost();
  const { steering } = useDocument().session;
  const { revisions, moving } = useLive(steering, () => steering.view);
  const later = revisions.slice(revisions.findIndex(one => one.id === id) + 1);
  const busy = moving?.status === 'working';
  const goBack = (): void => {
    state.set({ focus: `revision ${id}` });
    void steering.goTo(undo);
  };
  return (
    <div className="muse-Actions">
      <Button aria-disabled={busy} onClick={once(() => busy || goBack())}>
        {trans.__('Undo')}
      </Button>
      {later.some(one => one.undo && one.status !== 'undone') && (
        <span className="muse-Hint">{trans.__('Also undoes the later revisions.')}</span>
      )}
    </div>
  );
}

/** A revision from the moment that a repair is applied. */
export function Outcome({ revision }: Props): JSX.Element {
  const { trans } = useHost();
  const { steering } = useDocument().session;
  const { id, status, message, approval, repairs, chosen, undo } = revision;
  const repair = repairs.find(one => one.id === chosen);
  const cancel = (): void => steering.cancel(id);
  const working = status === 'queued' || status === 'applying';
  return (
    <>
      {repair && <b>{repair.title}</b>}
      {working && (
        <Working
          message={status === 'queued' ? trans.__('Waiting for an earlier revision') : message}
          onCancel={revision.elsewhere ? undefined : cancel}
        />
      )}
      {approval && (
        <ApprovalView approval={approval} onAnswer={agreed => steering.approve(id, agreed)} />
      )}
      {status === 'applied' && <Result revision={revision} />}
      {status === 'stopped' && <Notice kind="paused">{message}</Notice>}
      {status === 'failed' && <Notice kind="failed">{message}</Notice>}
      {repair && status !== 'undone' && <RepairFolds repair={repair} />}
      {canUndo(revision) && <Undo id={id} undo={undo!} />}
    </>
  );
}
