import * as React from 'react';
import type { Exchange } from '../../run/inquiry-view';
import { analysisIn, isEditedSince, type Overview, type Unmeasured } from '../../run/overview';
import type { SessionView } from '../../run/view';
import { LinkText } from '../cards/line';
import { useDocument, useHost } from '../hooks';
import { finalReport, isWorking } from '../run/status';
import { isOpen } from '../warnings/select';
import { Result } from './result';
import { Rows } from './rows';

interface Props {
  readonly view: SessionView;
  readonly overview: Overview;
  readonly exchanges: readonly Exchange[];
}

function Missing({ unmeasured: { cause, cellId } }: { unmeasured: Unmeasured }): JSX.Element {
  const { trans } = useHost();
  const text = {
    edited: trans.__('A cell has been edited since it ran. Run it again to see the result.'),
    unseen: trans.__(
      'MUSE measures the result and the rows while cells run, and has not seen these run. Choose “Run All Cells” in the Run menu.'
    ),
    awaited: trans.__('The result follows once the cells have ended.')
  }[cause];
  return (
    <p className="muse-Hint">
      <LinkText links={cause === 'edited' ? [{ type: 'cell', cellId }] : []}>{text}</LinkText>
    </p>
  );
}

/** The part of the overview that scrolls away with the cards. `children` are its actions. */
export function Headlines(props: React.PropsWithChildren<Props>): JSX.Element {
  const { trans } = useHost();
  const { notebook } = useDocument();
  const { runs, checks } = props.view;
  const { headline, rows, tested, unmeasured } = props.overview;
  const state = analysisIn(runs);
  const hasReport = runs.some(run => run.state === state && finalReport(run));
  const caveat = (): string | undefined => {
    if (state && isEditedSince(state, id => notebook.cell(id)))
      return trans.__('The code has been edited since, so this may no longer hold.');
    if (checks.warnings.some(one => isOpen(one) && one.severity === 'high'))
      return trans.__('A serious warning is open, so do not rely on this yet.');
    return undefined;
  };
  return (
    <div className="muse-Headlines">
      {headline && (
        <Result
          headline={headline}
          exchanges={props.exchanges}
          hasReport={hasReport && !runs.some(isWorking)}
          caveat={caveat()}
          tested={tested}
        />
      )}
      {unmeasured && <Missing unmeasured={unmeasured} />}
      {rows && <Rows flow={rows} />}
      {props.children}
    </div>
  );
}
