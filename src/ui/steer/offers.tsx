import * as React from 'react';
import type { RevisionView } from '../../run/steering-view';
import { useChoice } from '../chat/choice';
import { ApprovalView, Working } from '../chat/progress';
import { DriverPicker, ListingProblems } from '../common/driver-picker';
import { Notice } from '../common/mark';
import { SetUpLink } from '../common/set-up-link';
import { useDocument, useHost } from '../hooks';
import { OwnChoices, OwnWords } from './own';
import { type Offered, RepairView } from './repair';

/** A revision until one of its repairs is applied. */
export function Offers({ revision }: { revision: RevisionView }): JSX.Element {
  const { trans, state } = useHost();
  const { steering } = useDocument().session;
  const choice = useChoice();
  const [triedId, setTriedId] = React.useState<string>();
  const { id, status, message, approval, repairs } = revision;
  const cancel = (): void => steering.cancel(id);
  const apply = async ({ id: repairId, handOff }: Offered): Promise<void> => {
    const driver = handOff === undefined ? 'builtin' : await choice.settle();
    if (!driver) return;
    // The buttons are about to go, and the keyboard must not be lost with them.
    state.set({ focus: `revision ${id}` });
    await steering.apply(id, repairId, driver);
  };
  const progress = approval ? (
    <ApprovalView approval={approval} onAnswer={agreed => steering.approve(id, agreed)} />
  ) : status !== 'choosing' ? (
    <Working message={message} onCancel={cancel} />
  ) : repairs.length === 0 ? (
    <>
      <p>{message ?? trans.__('Looking for repairs…')}</p>
      <SetUpLink after={message ?? ''} />
    </>
  ) : (
    message && <Notice kind="failed">{message}</Notice>
  );
  return (
    <>
      {!triedId && progress}
      {repairs.map(repair => (
        <RepairView
          key={repair.id}
          repair={repair}
          busy={status !== 'choosing'}
          onPreview={() => {
            setTriedId(repair.id);
            void steering.preview(id, repair.id);
          }}
          onApply={() => void apply(repair)}
        >
          {repair.id === triedId && progress}
        </RepairView>
      ))}
      {choice.offered && <OwnWords revision={revision} />}
      {repairs.some(({ handOff }) => handOff) && (
        <>
          <label className="muse-Inline">
            <span className="muse-Hint">{trans.__('Agent')}</span>
            <DriverPicker choice={choice} builtin={trans.__('No model')} />
          </label>
          <ListingProblems />
        </>
      )}
      <OwnChoices revision={revision} />
    </>
  );
}
