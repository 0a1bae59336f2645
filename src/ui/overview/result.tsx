import * as React from 'react';
import type { Exchange } from '../../run/inquiry-view';
import { type Comparison, type Headline, verdictOf } from '../../run/overview';
import { cellAnchor, outputAnchor } from '../anchors';
import { LinkText } from '../cards/line';
import { Button, once } from '../common/controls';
import { Mark } from '../common/mark';
import { useDocument, useHost } from '../hooks';
import { ComparisonChart } from '../pictures/comparison-chart';
import { leadText, resultText } from '../pictures/words';
import { STANDING_MARKS, standingName } from '../verify/standing';
import { useShowCheck } from '../verify/verdicts';

interface Props {
  readonly headline: Headline;
  readonly exchanges: readonly Exchange[];
  /** There is a final report, and nobody is working on it. */
  readonly hasReport: boolean;
}

function Verdict({ headline, exchanges, hasReport }: Props): JSX.Element {
  const host = useHost();
  const { trans } = host;
  const { session, notebook } = useDocument();
  const showCheck = useShowCheck();
  const verdict = React.useMemo(() => verdictOf(headline, exchanges), [headline, exchanges]);
  const underWay = exchanges.findLast(
    one =>
      one.kind === 'verification' &&
      !one.anchor &&
      (one.status === 'working' || one.status === 'waiting')
  );
  const verify = (): unknown => {
    if (underWay) return showCheck(underWay.id);
    if (hasReport) return host.verifyEverything();
    const cell = notebook.cell(headline.link.cellId);
    const anchorOf = cell?.type === 'code' ? outputAnchor : cellAnchor;
    return cell && session.inquiry.offer(anchorOf(trans, cell));
  };
  const kind = verdict ? STANDING_MARKS[verdict.standing] : underWay ? 'running' : 'pending';
  return (
    <>
      <div className="muse-Outcome-verdict" data-kind={kind}>
        <Mark kind={kind} silent />
        <span aria-live="polite">
          {verdict ? (
            <Button
              look="link"
              title={trans.__('Show the check')}
              onClick={() => showCheck(verdict.exchangeId)}
            >
              {verdict.standing === 'passed'
                ? trans.__('Score verified')
                : verdict.standing === 'failed'
                  ? trans.__('Check failed')
                  : standingName(trans, verdict.standing)}
            </Button>
          ) : underWay ? (
            trans.__('Verifying…')
          ) : (
            trans.__('Not verified')
          )}
        </span>
        {(hasReport || !verdict) && (
          <Button look={verdict ? 'link' : 'plain'} onClick={once(verify)}>
            {hasReport ? trans.__('Verify everything') : trans.__('Verify')}
          </Button>
        )}
      </div>
      {!!verdict?.otherFailures && (
        <div className="muse-Outcome-verdict" data-kind="failed">
          <Mark kind="failed" silent />
          <Button look="link" onClick={() => showCheck(verdict.exchangeId)}>
            {trans._n('%1 other claim failed', '%1 other claims failed', verdict.otherFailures)}
          </Button>
        </div>
      )}
    </>
  );
}

/** The headline in plain words, why not to rely on it, and what checks have made of it. */
export function Result(
  props: Props & { readonly caveat?: string; readonly tested?: Comparison }
): JSX.Element {
  const { trans } = useHost();
  const { headline, caveat, tested } = props;
  return (
    <section className="muse-Outcome" aria-label={trans.__('Result')}>
      <p>
        {headline.source === 'notebook' && (
          <span className="muse-Hint">{trans.__('Last model tested')} </span>
        )}
        <b>{leadText(trans, headline)} </b>
        <LinkText links={[headline.link]} className="muse-Link muse-Outcome-score">
          {resultText(trans, headline)}
        </LinkText>
      </p>
      {caveat && <p className="muse-Hint">{caveat}</p>}
      <Verdict {...props} />
      {tested && (
        <details className="muse-Fold">
          <summary>
            {trans.__('Compare %1 models', tested.models.filter(one => !one.isGuess).length)}
          </summary>
          <ComparisonChart trans={trans} comparison={tested} />
        </details>
      )}
    </section>
  );
}
