import * as React from 'react';

/** Whether an element has come near the view, for what is too costly to draw in every card. */
export function useSeen<T extends HTMLElement>(): [React.RefObject<T>, boolean] {
  const ref = React.useRef<T>(null);
  const [seen, setSeen] = React.useState(false);
  React.useEffect(() => {
    if (seen) return;
    const observer = new IntersectionObserver(
      entries => setSeen(entries.some(entry => entry.isIntersecting)),
      { root: ref.current!.closest('.muse-Scroll'), rootMargin: '600px' }
    );
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, [seen]);
  return [ref, seen];
}
