import type { JupyterFrontEnd } from '@jupyterlab/application';
import type { ICommandPalette } from '@jupyterlab/apputils';
import type { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import type { INotebookTracker } from '@jupyterlab/notebook';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { CommandRegistry } from '@lumino/commands';
import type { RunView } from '../run/view';
import type { Level } from '../summary/card';
import { setLevel, setUpModel } from '../ui/host';
import { canPause, canResume, canStop, finalReport, isWorking } from '../ui/run/status';
import { revise } from '../ui/steer/revise';
import { LEVELS, levelName } from '../ui/words';
import type { Controller } from './controller';
import { museIcon, type MusePanel } from './panel';
import { Spots } from './spots';

export function addCommands(
  app: JupyterFrontEnd,
  panel: MusePanel,
  notebooks: INotebookTracker,
  trans: TranslationBundle,
  palette: ICommandPalette | null,
  browsers: IFileBrowserFactory | null
): void {
  const category = trans.__('MUSE');
  const menuIcon = museIcon.bindprops({ stylesheet: 'menuItem' });
  const show = (): Promise<Controller> => {
    app.shell.activateById(panel.id);
    return panel.load();
  };
  const add = (command: string, options: CommandRegistry.ICommandOptions): void => {
    const describedBy = { args: { type: 'object', properties: {} } };
    app.commands.addCommand(command, { describedBy, ...options });
    palette?.addItem({ command, category });
  };
  /** Enables a command by the current notebook's last run. */
  const when = (test: (run: RunView) => unknown) => (): boolean => {
    const run = panel.controller?.run;
    return run !== undefined && Boolean(test(run));
  };
  const selectedFiles = (): string[] =>
    [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])]
      .filter(item => item.type === 'file')
      .map(item => item.path);
  const spots = new Spots();

  add('muse:show-panel', {
    label: trans.__('Show MUSE'),
    execute: async () => void (await show())
  });
  add('muse:write-goal', {
    label: trans.__('New MUSE Goal…'),
    execute: async () => (await show()).state.set({ composing: true, focus: 'goal' })
  });
  add('muse:set-up-model', {
    label: trans.__('Set Up a Model for MUSE…'),
    execute: async () => setUpModel((await show()).state)
  });
  add('muse:choose-data', {
    label: trans.__('Choose Data for MUSE…'),
    execute: async () => (await show()).pickFiles()
  });
  add('muse:analyze-selection', {
    label: trans.__('Analyze with MUSE'),
    icon: menuIcon,
    isVisible: () => selectedFiles().length > 0,
    execute: async () => {
      const paths = selectedFiles();
      await (await show()).addFiles(paths);
    }
  });
  add('muse:stop-run', {
    label: trans.__('Stop MUSE'),
    isEnabled: when(canStop),
    execute: () => panel.controller?.document?.session.stop()
  });
  add('muse:pause-run', {
    label: trans.__('Pause MUSE'),
    isEnabled: when(canPause),
    execute: () => panel.controller?.document?.session.pause()
  });
  add('muse:resume-run', {
    label: trans.__('Resume MUSE'),
    isEnabled: when(canResume),
    execute: async () => void (await show()).document?.session.resume()
  });
  add('muse:change-setup', {
    label: trans.__('Change the Setup of the MUSE Analysis…'),
    isEnabled: when(run => run.state.framing && run.status !== 'elsewhere'),
    execute: async () =>
      (await show()).state.set({ composing: false, correcting: true, focus: 'framing' })
  });
  add('muse:write-request', {
    label: trans.__('Write in the MUSE Chat…'),
    isEnabled: () => notebooks.currentWidget !== null,
    execute: async () => (await panel.load()).asking.ask(() => undefined)
  });
  add('muse:ask-about', {
    label: trans.__('Ask MUSE About This'),
    icon: menuIcon,
    execute: async () => {
      const spot = spots.current;
      const { asking } = await panel.load();
      await asking.ask(() => asking.targets.at(spot, 'ask'));
    }
  });
  add('muse:verify-selection', {
    label: trans.__('Help Me Verify'),
    icon: menuIcon,
    execute: async () => {
      const spot = spots.current;
      await (await panel.load()).asking.verify(spot);
    }
  });
  add('muse:revise-selection', {
    label: trans.__('Revise with MUSE'),
    icon: menuIcon,
    execute: async () => {
      const spot = spots.current;
      const host = await panel.load();
      await host.asking.steer(spot, (document, revised) => revise(host, document, revised));
    }
  });
  add('muse:rewind-stage', {
    label: trans.__('Rewind to Before This Stage'),
    icon: menuIcon,
    execute: async () => {
      const spot = spots.current;
      const { asking } = await panel.load();
      await asking.steer(spot, ({ session }, _, cardId) => session.steering.rewind(cardId));
    }
  });
  add('muse:verify-report', {
    label: trans.__('Verify Everything in the MUSE Report'),
    isEnabled: when(run => finalReport(run) && !isWorking(run)),
    execute: () => panel.controller?.verifyEverything()
  });
  add('muse:open-report', {
    label: trans.__('Open the MUSE Report'),
    isEnabled: when(finalReport),
    execute: () => {
      const report = panel.controller?.run && finalReport(panel.controller.run);
      return report && panel.controller?.follow([report]);
    }
  });
  add('muse:next-warning', {
    label: trans.__('Go to the Next MUSE Warning'),
    execute: async () => (await show()).nextWarning()
  });
  add('muse:review-notebook', {
    label: trans.__('Ask a Model to Review This Notebook…'),
    isEnabled: () => notebooks.currentWidget !== null,
    execute: async () => (await show()).review()
  });

  app.commands.addCommand('muse:set-level', {
    label: ({ level }) =>
      trans.__('MUSE Detail L%1: %2', level ?? '', levelName(trans, level as Level) ?? ''),
    describedBy: {
      args: { type: 'object', properties: { level: { enum: [...LEVELS] } }, required: ['level'] }
    },
    isToggled: ({ level }) => level === panel.controller?.state.value.level,
    execute: async args => {
      const level = LEVELS.find(known => known === args.level);
      if (level) setLevel((await show()).state, level);
    }
  });
  for (const level of LEVELS) {
    palette?.addItem({ command: 'muse:set-level', args: { level }, category });
  }
}
