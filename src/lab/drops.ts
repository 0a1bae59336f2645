import type { MimeData } from '@lumino/coreutils';

/** The paths in a drag from JupyterLab's file browser. */
const CONTENTS = 'application/x-jupyter-icontents';
const DROPPING = 'muse-mod-dropping';

type LuminoDrag = Event & { mimeData: MimeData; proposedAction: string; dropAction: string };

interface Receiver {
  paths(paths: readonly string[]): void;
  uploads(files: readonly File[]): void;
}

/** Lets files be dropped on a node, from the file browser or from the desktop. */
export function acceptDrops(node: HTMLElement, receiver: Receiver): void {
  const take = (event: Event, hovering: boolean): void => {
    event.preventDefault();
    event.stopPropagation();
    node.classList.toggle(DROPPING, hovering);
  };
  for (const type of ['lm-dragenter', 'lm-dragover', 'lm-drop']) {
    node.addEventListener(type, event => {
      const drag = event as LuminoDrag;
      if (!drag.mimeData.hasData(CONTENTS)) return;
      take(drag, type !== 'lm-drop');
      drag.dropAction = drag.proposedAction;
      if (type === 'lm-drop') receiver.paths(drag.mimeData.getData(CONTENTS) as string[]);
    });
  }
  for (const type of ['dragenter', 'dragover', 'drop'] as const) {
    node.addEventListener(type, event => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      take(event, type !== 'drop');
      if (type === 'drop') receiver.uploads([...event.dataTransfer.files]);
    });
  }
  for (const type of ['lm-dragleave', 'dragleave']) {
    node.addEventListener(type, () => node.classList.remove(DROPPING));
  }
}
