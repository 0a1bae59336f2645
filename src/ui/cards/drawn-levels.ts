import * as React from 'react';
import type { Level } from '../../summary/card';

/** A list of no more lines than this is drawn in one go. */
export const FEW_LINES = 60;
/** How many items are drawn between two looks at the page. */
const AT_ONCE = 3;
/** More than a tall screen holds. It keeps the looks within React's limit on nested updates. */
const MOST_IN_VIEW = 45;
/** The rest wait for the slider to settle, and then leave the page a frame between their turns. */
const SETTLING_MS = 200;
const TURN_MS = 20;

/** The places of the items from the first one in view, and of the first one below the view. */
function inView(items: readonly Element[], scroller: Element): [number, number] {
  const { top, bottom } = scroller.getBoundingClientRect();
  const found = items.findIndex(item => item.getBoundingClientRect().bottom >= top);
  const first = found < 0 ? items.length : found;
  const shown = items
    .slice(first, first + MOST_IN_VIEW)
    .filter(item => item.getBoundingClientRect().top <= bottom);
  return [first, first + shown.length];
}

function isInView(item: Element, scroller: Element): boolean {
  const [first, end] = inView([item], scroller);
  return first < end;
}

interface List {
  readonly ref: React.RefObject<HTMLElement>;
  /** Finds one child for each entry of `wanted`, in its order. */
  readonly selector: string;
  readonly wanted: ReadonlyMap<string, Level>;
  /** The level at which an item stands until it is first drawn. */
  readonly lowest: Level;
  readonly isLong: boolean;
}

/**
 * The level at which to draw each item of a list. In a long one, those in view get the wanted level
 * before the next frame, and the others a few at a time. So all of it ends up on the page, for the
 * browser's search and for screen readers.
 */
export function useDrawnLevels(list: List): (key: string) => Level {
  const { ref, selector, wanted, lowest, isLong } = list;
  const [drawn, setDrawn] = React.useState<ReadonlyMap<string, Level>>(isLong ? new Map() : wanted);
  const isSettled = React.useRef(false);
  /** What has the keyboard must not be pushed out of view by items that grow above it. */
  const followed = React.useRef<Element>();
  React.useLayoutEffect(() => {
    followed.current?.scrollIntoView({ block: 'nearest' });
    followed.current = undefined;
    const behind = [...wanted].flatMap(([key, level], at) =>
      (drawn.get(key) ?? lowest) === level ? [] : { key, level, at }
    );
    if (behind.length === 0) return void (isSettled.current = false);
    // A list that grows long goes on from what it showed.
    if (!isLong) return setDrawn(wanted);
    const scroller = ref.current!.closest('.muse-Scroll')!;
    const items = [...ref.current!.querySelectorAll(`:scope > ${selector}`)];
    const draw = (due: typeof behind): void => {
      const next = due.slice(0, AT_ONCE);
      const focused = document.activeElement;
      if (focused && ref.current!.contains(focused) && isInView(focused, scroller))
        followed.current = focused;
      setDrawn(new Map([...drawn, ...next.map(({ key, level }) => [key, level] as const)]));
    };
    const drawInView = (): void => {
      const [first, end] = inView(items, scroller);
      const due = behind.filter(({ at }) => at >= first && at < end);
      if (due.length === 0) return;
      isSettled.current = false;
      draw(due);
    };
    drawInView();
    const drawNearest = (): void => {
      const [first] = inView(items, scroller);
      isSettled.current = true;
      draw(behind.toSorted((a, b) => Math.abs(a.at - first) - Math.abs(b.at - first)));
    };
    const timer = window.setTimeout(drawNearest, isSettled.current ? TURN_MS : SETTLING_MS);
    scroller.addEventListener('scroll', drawInView);
    return () => {
      window.clearTimeout(timer);
      scroller.removeEventListener('scroll', drawInView);
    };
  }, [ref, selector, wanted, lowest, isLong, drawn]);
  return key => (isLong ? drawn : wanted).get(key) ?? lowest;
}

/** Has the browser lay a card out after each change, since out of view it would keep its old height. */
export function useMeasured(ref: React.RefObject<HTMLElement>): void {
  React.useLayoutEffect(() => {
    const card = ref.current!;
    card.toggleAttribute('data-fresh', true);
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => card.removeAttribute('data-fresh'));
    });
    return () => cancelAnimationFrame(frame);
  });
}
