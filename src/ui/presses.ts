import type { Session } from '../run/view';
import type { PanelState } from './host';

/** The buttons that a command can press. Each has its name in `data-muse-press`. */
export type Press = 'preview' | 'apply' | 'allow' | 'refuse';

/** The part of the panel that has such a button, if any has. */
export function waitingFor(
  { inquiry, steering, view }: Session,
  press: Press
): PanelState['focus'] {
  const isRepair = press === 'preview' || press === 'apply';
  const revision = steering.view.revisions.findLast(({ status, repairs, approval }) =>
    isRepair
      ? status === 'choosing' && repairs.some(({ canPreview }) => canPreview || press === 'apply')
      : approval
  );
  if (revision) return `revision ${revision.id}`;
  if (isRepair) return undefined;
  const exchange = inquiry.exchanges.findLast(({ approval }) => approval);
  if (exchange) return `check ${exchange.id}`;
  const run = view.runs.at(-1);
  return run?.status === 'waiting' && run.state.question?.topic === 'approval'
    ? 'question'
    : undefined;
}
