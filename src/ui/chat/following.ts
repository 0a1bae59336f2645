import * as React from 'react';
import type { Exchange } from '../../run/inquiry-view';

/**
 * A ref for the chat's log. It goes to its foot when the user starts something and when their last
 * exchange moves on. Of plans, a verdict or an answer that came all at once, it shows the beginning.
 */
export function useFollowing(started: number, last?: Exchange): React.RefObject<HTMLDivElement> {
  const log = React.useRef<HTMLDivElement>(null);
  // The user may be reading a model's answer by the time that it ends.
  const streamed = last?.kind === 'question' && last.answeredBy && last.status === 'done';
  const status = streamed ? 'working' : last?.status;
  React.useEffect(() => {
    // Markdown has its height only after a moment.
    const frame = requestAnimationFrame(() => {
      if (!log.current) return;
      log.current.scrollTop = 0;
      if (status !== 'choosing' && status !== 'done') return;
      const exchange = log.current.querySelector('.muse-Exchange:last-child');
      const verdict = [...(exchange?.querySelectorAll('.muse-Result > :first-child') ?? [])].at(-1);
      (verdict ?? exchange?.firstElementChild)?.scrollIntoView({ block: 'nearest' });
    });
    return () => cancelAnimationFrame(frame);
  }, [started, status]);
  return log;
}
