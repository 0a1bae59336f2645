import * as React from 'react';
import type { CheckResult, Unchecked, Warning } from '../../monitor/warning';
import type { Card } from '../../summary/card';
import { LinkText } from '../cards/line';
import { Button } from '../common/controls';
import { useDocument, useFocusRequest, useHost, usePanel } from '../hooks';
import { cardsByCell, isFlagged, isOpen, placeOf } from './select';
import { Sign } from './sign';
import { warningCount } from './words';

function NotChecked(props: { gaps: readonly Unchecked[]; cards: readonly Card[] }): JSX.Element {
  const { trans } = useHost();
  const cards = React.useMemo(() => cardsByCell(props.cards), [props.cards]);
  return (
    <section className="muse-Unchecked" aria-label={trans.__('Not checked')}>
      <p className="muse-Label">{trans.__('Not checked')}</p>
      {props.gaps.map(({ cellId, message }, index) => {
        const title = cellId && cards.get(cellId)?.title.text;
        return (
          <p key={index}>
            <LinkText links={cellId ? [{ type: 'cell', cellId }] : []}>
              {title ? trans.__('In “%1”: %2', title, message) : message}
            </LinkText>
          </p>
        );
      })}
    </section>
  );
}

function Dismissed({ warnings }: { warnings: readonly Warning[] }): JSX.Element {
  const { trans } = useHost();
  const { session } = useDocument();
  const summary = useFocusRequest<HTMLElement>('dismissed');
  return (
    <details className="muse-Dismissed">
      <summary ref={summary}>
        {trans._n('%1 dismissed warning', '%1 dismissed warnings', warnings.length)}
      </summary>
      {warnings.map(warning => (
        <section key={warning.key} aria-label={warning.title}>
          <p>
            <LinkText links={[placeOf(warning)]}>{warning.message}</LinkText>
          </p>
          <p className="muse-Hint">{trans.__('Reason: %1', warning.dismissed)}</p>
          <Button look="link" onClick={() => session.dismiss(warning.key, null)}>
            {trans.__('Restore')}
          </Button>
        </section>
      ))}
    </details>
  );
}

/** A button for each severity, which steps through its warnings. */
function Counts({ flagged }: { flagged: readonly Warning[] }): JSX.Element {
  const host = useHost();
  const { trans } = host;
  return (
    <div className="muse-Counts" aria-live="polite">
      {(['high', 'medium'] as const).map(severity => {
        const own = flagged.filter(one => one.severity === severity);
        const { length } = own;
        return (
          length > 0 && (
            <button
              key={severity}
              type="button"
              className="muse-Count"
              title={length > 1 ? trans.__('Go to the next one') : trans.__('Go to it')}
              onClick={() => void host.nextWarning(severity)}
            >
              <Sign severity={severity} />
              {severity === 'medium' && length < flagged.length
                ? trans._n('%1 other', '%1 others', length)
                : warningCount(trans, own)}
            </button>
          )
        );
      })}
    </div>
  );
}

/** The counts, the gaps and the dismissals. With none of them it is blank: that proves nothing. */
export function OpenWarnings(props: { checks: CheckResult; cards: readonly Card[] }): JSX.Element {
  const { trans } = useHost();
  const { warnings, unchecked } = props.checks;
  const flagged = warnings.filter(isFlagged);
  const dismissed = warnings.filter(warning => !isOpen(warning));
  const off = usePanel(state => state.rulesOff);
  const offMessage = trans._n(
    '%1 rule is switched off in the settings.',
    '%1 rules are switched off in the settings.',
    off ?? 0
  );
  const gaps = off ? [...unchecked, { message: offMessage }] : unchecked;
  return (
    <div className="muse-Overview">
      {flagged.length > 0 && <Counts flagged={flagged} />}
      {gaps.length > 0 && <NotChecked gaps={gaps} cards={props.cards} />}
      {dismissed.length > 0 && <Dismissed warnings={dismissed} />}
    </div>
  );
}

export function ReviewOffer({ reviewing }: { reviewing: boolean }): JSX.Element {
  const host = useHost();
  return (
    <p className="muse-Review muse-Hint">
      <Button look="link" aria-disabled={reviewing} onClick={() => reviewing || void host.review()}>
        {reviewing
          ? host.trans.__('A model is reviewing this notebook…')
          : host.trans.__('Ask a model to review this notebook')}
      </Button>
    </p>
  );
}
