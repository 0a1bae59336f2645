import * as React from 'react';
import type { Framing, Hints } from '../../trace/events';
import { Button } from '../common/controls';
import { Notice } from '../common/mark';
import { useDocument, useHost, usePanel } from '../hooks';
import { FramingForm } from './framing-form';
import { describeMetric, splitName } from './words';

/** Longer lists of columns are cut here, and are whole in the form. */
const MOST_NAMED = 4;

function Summary({ framing, isFolded }: { framing: Framing; isFolded: boolean }): JSX.Element {
  const { trans } = useHost();
  const { excluded, doubtful } = framing;
  const metric = describeMetric(framing.metric);
  const more = (count: number): string =>
    count > MOST_NAMED ? trans.__('and %1 more', count - MOST_NAMED) : '';
  return (
    <>
      <dl hidden={isFolded}>
        <dt>{trans.__('Predicts')}</dt>
        <dd>
          <strong>{framing.target}</strong>
        </dd>
        <dt>{trans.__('Judged by')}</dt>
        <dd>
          {metric.label}
          {metric.meaning && <span className="muse-Hint">, {metric.meaning}</span>}
        </dd>
        <dt>{trans.__('Tested on')}</dt>
        <dd>{splitName(trans, framing)}</dd>
        {excluded.length > 0 && (
          <>
            <dt>{trans.__('Leaves out')}</dt>
            <dd>
              <details className="muse-Reasons">
                <summary>
                  {excluded
                    .slice(0, MOST_NAMED)
                    .map(({ column }) => column)
                    .join(', ')}{' '}
                  {more(excluded.length)}
                </summary>
                {excluded.map(({ column, reason }) => (
                  <p key={column}>{trans.__('%1: %2', column, reason)}</p>
                ))}
              </details>
            </dd>
          </>
        )}
      </dl>
      {doubtful.length > 0 && (
        <Notice kind="attention">
          <p>{trans.__('Would you know these when you predict? If not, change the setup.')}</p>
          {doubtful.slice(0, MOST_NAMED).map(({ column, reason }) => (
            <p key={column}>
              <strong>{column}</strong>: {reason}
            </p>
          ))}
          {more(doubtful.length)}
        </Notice>
      )}
    </>
  );
}

interface Props {
  readonly framing: Framing;
  readonly hints: Hints;
  readonly byAnalyst: boolean;
  readonly readOnly: boolean;
  /** A result then matters more, and the details fold away to leave room for the cards. */
  readonly hasResult: boolean;
}

/** How the agent understood the task, for the user to correct. */
export const FramingView = React.memo(function FramingView(props: Props) {
  const { framing, hints, byAnalyst, readOnly, hasResult } = props;
  const [isAsked, setAsked] = React.useState(false);
  const { session } = useDocument();
  const { trans, state } = useHost();
  const correcting = usePanel(all => all.correcting === true) && !readOnly;
  const header = React.useRef<HTMLElement>(null);
  const close = (): void => {
    state.set({ correcting: false });
    header.current?.querySelector('button')?.focus();
  };
  return (
    <section className="muse-Framing" aria-label={trans.__('Setup')}>
      <header ref={header}>
        <h3 className="muse-Label">{trans.__('Setup')}</h3>
        {hasResult && !correcting && (
          <Button look="link" aria-expanded={isAsked} onClick={() => setAsked(!isAsked)}>
            {isAsked ? trans.__('Hide details') : trans.__('Details')}
          </Button>
        )}
        {!readOnly && (
          <Button
            look="link"
            aria-expanded={correcting}
            onClick={correcting ? close : () => state.set({ correcting: true, focus: 'framing' })}
          >
            {trans.__('Change')}
          </Button>
        )}
      </header>
      {correcting ? (
        <FramingForm
          framing={framing}
          hints={hints}
          byAnalyst={byAnalyst}
          action={trans.__('Redo the analysis')}
          onSubmit={changes => void session.correct(changes)}
          onClose={close}
        />
      ) : (
        <Summary framing={framing} isFolded={hasResult && !isAsked} />
      )}
    </section>
  );
});
