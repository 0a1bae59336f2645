import * as React from 'react';
import type { Severity } from '../../monitor/rule';

/** A stop sign, a triangle or a circle, drawn by the style sheet so that cells can have it too. */
export function Sign({ severity }: { severity: Severity }): JSX.Element {
  return <span className="muse-Sign" data-severity={severity} aria-hidden />;
}
