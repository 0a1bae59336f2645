import * as React from 'react';
import type { RevisionView } from '../../run/steering-view';
import type { Preview } from '../../trace/steering';
import { Button, once } from '../common/controls';
import { Notice } from '../common/mark';
import { useHost } from '../hooks';
import { Diffs } from './diffs';
import { Figures } from './figures';

export type Offered = RevisionView['repairs'][number];

function Effect({ preview: { before, after, cautions } }: { preview: Preview }): JSX.Element {
  const { trans } = useHost();
  return (
    <div className="muse-Effect" role="status" aria-label={trans.__('Preview')}>
      <p className="muse-Label">{trans.__('If you apply it')}</p>
      <Figures before={before} after={after} />
      {before.length + after.length === 0 && (
        <p>{trans.__('It runs, but MUSE found no score or row count to compare.')}</p>
      )}
      {cautions.map(caution => (
        <Notice key={caution} kind="attention">
          {caution}
        </Notice>
      ))}
    </div>
  );
}

/** What a repair does to the code, and what the agent is told of it. */
export function RepairFolds({ repair: { preview, handOff } }: { repair: Offered }): JSX.Element {
  const { trans } = useHost();
  return (
    <>
      {preview && preview.diffs.length > 0 && (
        <details className="muse-Fold">
          <summary>{trans.__('Changes to the code')}</summary>
          <Diffs diffs={preview.diffs} />
        </details>
      )}
      {handOff && (
        <details className="muse-Fold">
          <summary>{trans.__('What the agent is told')}</summary>
          <p className="muse-HandOff" tabIndex={0}>
            {handOff}
          </p>
        </details>
      )}
    </>
  );
}

interface Props {
  readonly repair: Offered;
  /** A preview is under way. */
  readonly busy: boolean;
  onPreview(): void;
  onApply(): void;
}

/** One repair on offer. The children say how its preview is going. */
export function RepairView(props: React.PropsWithChildren<Props>): JSX.Element {
  const { trans } = useHost();
  const { repair, busy, onPreview, onApply, children } = props;
  const { title, detail, preview, canPreview } = repair;
  const previewFirst = canPreview && !preview;
  return (
    <div className="muse-Repair" role="group" aria-label={title} tabIndex={-1}>
      <p>
        <b>{title}</b>
        <span className="muse-Hint">{detail}</span>
      </p>
      {preview && <Effect preview={preview} />}
      <RepairFolds repair={repair} />
      <div className="muse-Actions">
        {canPreview && (
          <Button
            look={previewFirst ? 'primary' : 'plain'}
            aria-disabled={busy}
            data-muse-press="preview"
            onClick={once(() => busy || onPreview())}
          >
            {preview ? trans.__('Preview again') : trans.__('Preview')}
          </Button>
        )}
        <Button
          look={preview ? 'primary' : 'plain'}
          data-muse-press="apply"
          onClick={once(onApply)}
        >
          {trans.__('Apply')}
        </Button>
      </div>
      {children}
    </div>
  );
}
