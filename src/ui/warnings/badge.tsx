import { closeIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { Warning } from '../../monitor/warning';
import { anchored, warningAnchor } from '../anchors';
import { IconButton } from '../common/controls';
import { useHost, usePanel } from '../hooks';
import { worst } from './select';
import { Sign } from './sign';
import { WarningList } from './warning';
import { warningCount } from './words';

/** A pointer that only passes by opens nothing, and one that slips off closes nothing. */
const HOVER_MS = 180;

/** Whether the popup fits over the badge, and not under it. */
function fitsOnlyAbove(popup: HTMLElement): boolean {
  const badge = popup.parentElement!.getBoundingClientRect();
  const view = popup.closest('.muse-Scroll')!.getBoundingClientRect();
  const [above, below] = [badge.top - view.top, view.bottom - badge.bottom];
  return below < popup.offsetHeight && above >= popup.offsetHeight;
}

interface Props {
  readonly cardId: string;
  /** High and medium warnings, at least one. */
  readonly warnings: readonly Warning[];
}

/** Hover or focus lays the warnings over the card. A click pins them in it. */
export function Badge({ cardId, warnings }: Props): JSX.Element {
  const { trans, state } = useHost();
  const pinned = usePanel(({ pinnedCard }) => pinnedCard === cardId);
  const [peeking, setPeeking] = React.useState(false);
  const [above, setAbove] = React.useState(false);
  const root = React.useRef<HTMLDivElement>(null);
  const button = React.useRef<HTMLButtonElement>(null);
  const popup = React.useRef<HTMLDivElement>(null);
  const timer = React.useRef<number>();
  const floating = peeking && !pinned;

  const hover = (inside: boolean): void => {
    window.clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      if (inside || !root.current?.contains(document.activeElement)) setPeeking(inside);
    }, HOVER_MS);
  };
  const pin = (): void => state.set({ pinnedCard: cardId });
  const close = React.useCallback(() => {
    window.clearTimeout(timer.current);
    if (popup.current?.contains(document.activeElement)) button.current!.focus();
    setPeeking(false);
    if (state.value.pinnedCard === cardId) state.set({ pinnedCard: undefined });
  }, [state, cardId]);

  // Under the pointer, Escape must work wherever the keyboard is.
  React.useEffect(() => {
    if (!floating) return;
    const onKey = ({ key }: KeyboardEvent): void => void (key === 'Escape' && close());
    document.addEventListener('keydown', onKey, true);
    return () => document.removeEventListener('keydown', onKey, true);
  }, [floating, close]);
  // A revision opens under the badge, where the warnings would hide it.
  const revising = usePanel(({ focus }) => (pinned || peeking) && !!focus?.startsWith('revision '));
  React.useLayoutEffect(() => {
    if (revising) close();
  }, [revising, close]);
  React.useLayoutEffect(() => {
    if (floating) setAbove(fitsOnlyAbove(popup.current!));
  }, [floating]);
  React.useEffect(() => {
    if (pinned) root.current!.scrollIntoView({ block: 'nearest' });
  }, [pinned]);

  const severity = worst(warnings);
  return (
    <div
      ref={root}
      className="muse-Flag"
      data-severity={severity}
      onKeyDown={({ key }) => key === 'Escape' && close()}
      onBlur={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget) ||
        popup.current?.matches(':hover') ||
        setPeeking(false)
      }
    >
      <button
        ref={button}
        type="button"
        className="muse-Badge"
        aria-expanded={pinned || peeking}
        onMouseEnter={() => hover(true)}
        onMouseLeave={() => hover(false)}
        onFocus={() => setPeeking(true)}
        onClick={pinned ? close : pin}
        {...anchored(warnings.length === 1 ? warningAnchor(warnings[0]!) : undefined)}
      >
        <Sign severity={severity} />
        {warningCount(trans, warnings)}
      </button>
      {pinned && <IconButton icon={closeIcon} label={trans.__('Close')} onClick={close} />}
      {(pinned || peeking) && (
        <div
          ref={popup}
          className="muse-Popup"
          role="group"
          aria-label={trans.__('Warnings')}
          data-place={pinned ? 'pinned' : above ? 'above' : 'below'}
          onMouseEnter={() => hover(true)}
          onMouseLeave={() => hover(false)}
          onClickCapture={pin}
          onKeyDownCapture={({ key }) => key === 'Enter' && pin()}
        >
          <WarningList warnings={warnings} />
        </div>
      )}
    </div>
  );
}
