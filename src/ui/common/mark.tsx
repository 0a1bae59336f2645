import * as React from 'react';
import { useHost } from '../hooks';
import { SetUpLink } from './set-up-link';

export type MarkKind =
  'pending' | 'running' | 'paused' | 'done' | 'failed' | 'attention' | 'unknown' | 'stale';

/** Each kind has its own shape, so that none rests on colour. */
const SHAPES: Record<MarkKind, string> = {
  pending: '',
  running: 'M8 1.5A6.5 6.5 0 0 1 14.5 8',
  paused: 'M6.3 5.5v5M9.7 5.5v5',
  done: 'M5 8.3l2.1 2.1L11 6',
  failed: 'M5.7 5.7l4.6 4.6M10.3 5.7l-4.6 4.6',
  attention: 'M8 4.7v3.8M8 11.1v.1',
  unknown: 'M6.2 6.4A1.8 1.8 0 1 1 8 8.2v.5M8 11.2v.1',
  stale: 'M8 4.7V8l2.2 1.5'
};

/** A `silent` mark stands beside words that say the same, so screen readers skip it. */
export function Mark({ kind, silent }: { kind: MarkKind; silent?: boolean }): JSX.Element {
  const { trans } = useHost();
  const label = {
    pending: trans.__('Not run'),
    running: trans.__('Running'),
    paused: trans.__('Paused'),
    done: trans.__('Done'),
    failed: trans.__('Failed'),
    attention: trans.__('Needs attention'),
    unknown: trans.__('Not known'),
    stale: trans.__('Out of date')
  }[kind];
  return (
    <svg
      className="muse-Mark"
      data-kind={kind}
      viewBox="0 0 16 16"
      role="img"
      aria-label={label}
      aria-hidden={silent}
    >
      <circle cx="8" cy="8" r="6.5" />
      <path d={SHAPES[kind]} />
    </svg>
  );
}

export function Notice({
  kind,
  children
}: React.PropsWithChildren<{ kind: 'failed' | 'attention' | 'paused' }>): JSX.Element {
  return (
    <div className="muse-Notice" data-kind={kind} role={kind === 'failed' ? 'alert' : undefined}>
      <Mark kind={kind} />
      <div className="muse-Notice-body">
        {children}
        {typeof children === 'string' && <SetUpLink after={children} />}
      </div>
    </div>
  );
}
