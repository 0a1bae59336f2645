import * as React from 'react';
import { useHost, usePanel } from '../hooks';
import { duration } from '../words';

export function Elapsed({ since }: { since: number }): JSX.Element {
  const { trans } = useHost();
  const visible = usePanel(state => state.visible);
  const [, tick] = React.useReducer((count: number) => count + 1, 0);
  React.useEffect(() => {
    if (!visible) return;
    const timer = setInterval(tick, 1000);
    return () => clearInterval(timer);
  }, [visible]);
  return (
    <span className="muse-Time" role="timer">
      {duration(trans, Date.now() - since)}
    </span>
  );
}
