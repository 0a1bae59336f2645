/**
 * Keeps the keyboard in the panel when the control that has it goes away, as a button does once it
 * has done its work. The nearest part around it that is still there takes over, and Tab goes on
 * from that.
 */
export function keepFocus(panel: HTMLElement): void {
  let trail: HTMLElement[] = [];
  const observer = new MutationObserver(() => {
    if (trail[0]?.isConnected) return;
    observer.disconnect();
    if (document.activeElement !== document.body) return;
    const heir = trail.find(part => panel.contains(part) && part.offsetHeight > 0);
    if (!heir) return;
    if (!heir.hasAttribute('tabindex')) {
      heir.tabIndex = -1;
      heir.addEventListener('focusout', () => heir.removeAttribute('tabindex'), { once: true });
    }
    heir.focus({ preventScroll: true });
  });
  panel.addEventListener('focusin', event => {
    trail = event.composedPath().filter(part => part instanceof HTMLElement);
    observer.observe(panel, { childList: true, subtree: true });
  });
  // A browser may report a removal as a move of the focus, just before it removes.
  panel.addEventListener('focusout', () =>
    queueMicrotask(() => {
      if (trail[0]?.isConnected && !panel.contains(document.activeElement)) observer.disconnect();
    })
  );
}
