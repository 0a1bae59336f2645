import type { JupyterFrontEnd } from '@jupyterlab/application';
import type { ICommandPalette } from '@jupyterlab/apputils';
import type { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import type { INotebookTracker } from '@jupyterlab/notebook';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { CommandRegistry } from '@lumino/commands';
import type { SteeringView } from '../run/steering-view';
import type { RunView, Session } from '../run/view';
import type { Level } from '../summary/card';
import { type PanelState, setLevel, setUpModel } from '../ui/host';
import { type Press, waitingFor } from '../ui/presses';
import { canPause, canResume, canStop, finalReport, isWorking } from '../ui/run/status';
import { canUndo, revise } from '../ui/steer/revise';
import { LEVELS, levelName } from '../ui/words';
import type { Controller } from './controller';
import { mayBeData } from './data-names';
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
  const session = (): Session | undefined => panel.controller?.document?.session;
  /** Shows a part of the panel that a form may be hiding. */
  const reveal = async (changes: Partial<PanelState>): Promise<void> =>
    (await show()).state.set({ composing: false, settingUp: false, ...changes });
  /** A command that returns to the version that `find` names. */
  const addUndo = (
    command: string,
    label: string,
    find: (view: SteeringView) => string | undefined
  ): void => {
    const version = (): string | undefined => {
      const view = session()?.steering.view;
      return view && view.moving?.status !== 'working' ? find(view) : undefined;
    };
    const execute = async (): Promise<void> => {
      const id = version();
      await reveal({});
      if (id) await session()?.steering.goTo(id);
    };
    add(command, { label, isEnabled: () => version() !== undefined, execute });
  };
  const selectedFiles = (): string[] =>
    [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])]
      .filter(item => item.type === 'file' && mayBeData(item.path))
      .map(item => item.path);
  const spots = new Spots();
  const addPress = (command: string, label: string, press: Press): void => {
    const execute = async (): Promise<void> => {
      const { pressing, document } = panel.controller ?? {};
      if (document) await pressing?.press(press, spots.current, document);
    };
    add(command, {
      label,
      isEnabled: () => !!session() && !!waitingFor(session()!, press),
      execute
    });
  };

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
  add('muse:start-analysis', {
    label: trans.__('Analyse Data with MUSE'),
    caption: trans.__('Choose a data file and say what you want to find out'),
    icon: museIcon,
    execute: async () => (await show()).goals.begin([])
  });
  add('muse:open-example', {
    label: trans.__('Open the MUSE Example'),
    execute: async () => (await show()).openExample()
  });
  add('muse:analyse-selection', {
    label: trans.__('Analyse with MUSE'),
    icon: menuIcon,
    isVisible: () => selectedFiles().length > 0,
    execute: async () => {
      const paths = selectedFiles();
      await (await show()).goals.begin(paths);
    }
  });
  add('muse:answer-question', {
    label: trans.__('Answer the Question from MUSE…'),
    isEnabled: when(run => run.status === 'waiting'),
    execute: () => reveal({ focus: 'question' })
  });
  add('muse:trust-analysis', {
    label: trans.__('Trust This MUSE Analysis'),
    isEnabled: () => !!session()?.view.untrusted,
    execute: () => session()?.trust()
  });
  add('muse:restore-steps', {
    label: trans.__('Bring Back the Last MUSE Steps'),
    isEnabled: when(run => run.unsaved),
    execute: () => session()?.catchUp()
  });
  add('muse:stop-run', {
    label: trans.__('Stop MUSE'),
    isEnabled: when(canStop),
    execute: () => session()?.stop()
  });
  add('muse:pause-run', {
    label: trans.__('Pause MUSE'),
    isEnabled: when(canPause),
    execute: () => session()?.pause()
  });
  add('muse:resume-run', {
    label: trans.__('Resume MUSE'),
    isEnabled: when(canResume),
    execute: async () => void (await show()).document?.session.resume()
  });
  add('muse:change-setup', {
    label: trans.__('Change the Setup of the MUSE Analysis…'),
    isEnabled: when(run => run.state.framing && run.status !== 'elsewhere'),
    execute: () => reveal({ chatLarge: false, correcting: true, focus: 'framing' })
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
  addPress('muse:preview-repair', trans.__('Preview This MUSE Repair'), 'preview');
  addPress('muse:apply-repair', trans.__('Apply This MUSE Repair'), 'apply');
  addPress('muse:allow-request', trans.__('Allow What MUSE Asks'), 'allow');
  addPress('muse:refuse-request', trans.__('Refuse What MUSE Asks'), 'refuse');
  add('muse:rewind-stage', {
    label: trans.__('Rewind to Before This Stage'),
    icon: menuIcon,
    execute: async () => {
      const spot = spots.current;
      const { asking } = await panel.load();
      await asking.steer(spot, ({ session }, _, cardId) => session.steering.rewind(cardId));
    }
  });
  addUndo(
    'muse:undo-revision',
    trans.__('Undo the Last MUSE Revision'),
    ({ revisions }) => revisions.findLast(canUndo)?.undo
  );
  addUndo('muse:undo-rewind', trans.__('Undo the MUSE Rewind'), ({ moving }) => moving?.undo);
  add('muse:show-versions', {
    label: trans.__('Show Earlier MUSE Versions'),
    isEnabled: () => !!session()?.steering.view.versions.length,
    execute: () => reveal({ chatLarge: false, focus: 'versions' })
  });
  add('muse:enlarge-chat', {
    label: trans.__('Enlarge the MUSE Chat'),
    isEnabled: () => !!session()?.inquiry.exchanges.length || when(run => run.state.chat[1])(),
    isToggled: () => !!panel.controller?.state.value.chatLarge,
    execute: () => reveal({ chatLarge: !panel.controller?.state.value.chatLarge })
  });
  add('muse:dismiss-warning', {
    label: trans.__('Dismiss This MUSE Warning…'),
    execute: async () => {
      const spot = spots.current;
      await (await panel.load()).dismissWarning(spot);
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
  add('muse:export-report', {
    label: trans.__('Export Report'),
    isEnabled: () => notebooks.currentWidget !== null,
    execute: async () => (await panel.load()).exportReport()
  });
  add('muse:score-file', {
    label: trans.__('Score a New File…'),
    isEnabled: when(finalReport),
    execute: () => panel.controller?.scoreFile()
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
