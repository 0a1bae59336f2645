import type { TranslationBundle } from '@jupyterlab/translation';
import * as React from 'react';
import type { Activity } from '../../run/view';
import { Elapsed } from '../common/elapsed';
import { useHost } from '../hooks';

/** More than the few lines that show, so that a long reply costs no more than a short one. */
const TAIL = 800;

export function describeActivity(
  trans: TranslationBundle,
  { doing, subject, text }: Activity
): string {
  switch (doing) {
    case 'starting':
      return trans.__('Getting ready');
    case 'thinking':
      return text ? trans.__('Writing') : trans.__('Thinking');
    case 'running':
      return subject || trans.__('Running a cell');
    case 'replaying':
      return trans.__('Catching up: %1', subject);
    case 'tool':
      return trans.__('Working: %1', subject.replaceAll('_', ' '));
  }
}

export function ActivityView({
  activity,
  brief
}: {
  activity: Activity;
  brief?: boolean;
}): JSX.Element {
  const { trans } = useHost();
  const stream = activity.text || activity.thinking;
  return (
    <div className="muse-Activity">
      <div className="muse-Activity-line">
        <span>{describeActivity(trans, activity)}</span>
        <Elapsed since={activity.since} />
      </div>
      {stream && !brief && (
        <div className="muse-Activity-stream">
          <p>{stream.slice(-TAIL)}</p>
        </div>
      )}
    </div>
  );
}
