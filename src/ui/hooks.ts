import * as React from 'react';
import type { Host, NotebookDocument, PanelState } from './host';
import { Store } from './store';

export const HostContext = React.createContext<Host | null>(null);
export const DocumentContext = React.createContext<NotebookDocument | null>(null);

export function useHost(): Host {
  return React.useContext(HostContext)!;
}

export function useDocument(): NotebookDocument {
  return React.useContext(DocumentContext)!;
}

interface Source {
  subscribe(listener: () => void): () => void;
}

function useSource<T>(source: Source | undefined, read: () => T): T {
  const { perFrame } = useHost();
  const subscribe = React.useCallback(
    (listener: () => void) => {
      // A store holds what is being typed, which a text box has to get back at once.
      const paced = perFrame && !(source instanceof Store) ? perFrame(listener) : listener;
      return source?.subscribe(paced) ?? (() => undefined);
    },
    [source, perFrame]
  );
  return React.useSyncExternalStore(subscribe, read);
}

/** Part of the panel's state. `select` must give the same value while that part is unchanged. */
export function usePanel<T>(select: (state: PanelState) => T): T {
  const { state } = useHost();
  return useSource(state, () => select(state.value));
}

/** A value that is followed only while the panel shows. */
export function useLive<T>(source: Source, read: () => T): T {
  const visible = usePanel(state => state.visible);
  return useSource(visible ? source : undefined, read);
}

/** A ref for the control that takes the keyboard when the panel's state names it. */
export function useFocusRequest<T extends HTMLElement>(
  name: PanelState['focus'],
  prepare?: (control: T) => void
): React.RefObject<T> {
  const { state } = useHost();
  const ref = React.useRef<T>(null);
  const wanted = usePanel(({ focus, visible }) => visible && focus === name);
  React.useEffect(() => {
    if (!wanted) return;
    if (ref.current) prepare?.(ref.current);
    ref.current?.focus();
    state.set({ focus: undefined });
  }, [wanted, state, prepare]);
  return ref;
}
