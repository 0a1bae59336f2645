import * as React from 'react';
import { analysisIn, type Overview, overviewOf } from '../../run/overview';
import type { SessionView } from '../../run/view';
import { useDocument, useLive } from '../hooks';

/** Worked out again after an event of the run or a new check, and not while text streams in. */
export function useOverview({ runs, rows, unmeasured }: SessionView): Overview {
  const { steering } = useDocument().session;
  const stale = useLive(steering, () => steering.view.staleCellIds.join('\n'));
  const analysis = analysisIn(runs);
  return React.useMemo(
    () => overviewOf(analysis, { rows, unmeasured }, stale ? stale.split('\n') : []),
    [analysis, rows, unmeasured, stale]
  );
}
