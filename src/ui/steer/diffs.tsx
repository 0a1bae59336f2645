import * as React from 'react';
import type { Diff } from '../../trace/steering';
import { lineDiff } from './line-diff';

const TAGS = { same: 'span', skipped: 'span', removed: 'del', added: 'ins' } as const;

/** The lines that differ, cell by cell. */
export const Diffs = React.memo(function Diffs({ diffs }: { diffs: readonly Diff[] }) {
  return (
    <>
      {diffs.map(({ title, before, after }, index) => (
        <div key={index} className="muse-Diff">
          <p className="muse-Label">{title}</p>
          <pre className="muse-Code" tabIndex={0}>
            <code>
              {lineDiff(before, after).map(({ kind, text }, at) =>
                React.createElement(TAGS[kind], { key: at, 'data-line': kind }, text)
              )}
            </code>
          </pre>
        </div>
      ))}
    </>
  );
});
