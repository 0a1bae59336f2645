import type { TranslationBundle } from '@jupyterlab/translation';
import * as React from 'react';
import { messageOf } from '../../trace/errors';
import { Button } from './controls';
import { Notice } from './mark';

type Props = React.PropsWithChildren<{ trans: TranslationBundle }>;

/** Without it, a fault in drawing one part would leave the whole panel blank until a reload. */
export class Boundary extends React.Component<Props, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError(error: unknown): { problem: string } {
    return { problem: messageOf(error) };
  }

  override render(): React.ReactNode {
    const { trans, children } = this.props;
    const { problem } = this.state;
    if (problem === undefined) return children;
    return (
      <div className="muse-Problem">
        <Notice kind="failed">
          <p>{trans.__('MUSE could not show this (%1). Nothing is lost.', problem)}</p>
          <Button look="link" onClick={() => this.setState({ problem: undefined })}>
            {trans.__('Try again')}
          </Button>
        </Notice>
      </div>
    );
  }
}
