import { addIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import { Boundary } from './common/boundary';
import { IconButton } from './common/controls';
import { DocumentContext, HostContext, useFocusRequest, useHost, usePanel } from './hooks';
import type { Host } from './host';
import { Loading, NotebookView } from './notebook-view';
import { SetupView } from './setup/setup';
import { StartForm } from './start/start-form';

function Header(): JSX.Element {
  const { trans, state } = useHost();
  const name = usePanel(all => all.notebookName);
  const heading = useFocusRequest<HTMLHeadingElement>('header');
  return (
    <header className="muse-Header">
      <h2 ref={heading} tabIndex={-1}>
        {trans.__('MUSE')}
      </h2>
      <span title={name}>{name}</span>
      <IconButton
        icon={addIcon}
        label={trans.__('New goal')}
        onClick={() => state.set({ composing: true, focus: 'goal' })}
      />
    </header>
  );
}

function Content(): JSX.Element {
  const { trans } = useHost();
  const document = usePanel(state => state.document);
  const settingUp = usePanel(state => state.settingUp);
  if (settingUp) return <SetupView />;
  if (document === 'opening') return <Loading />;
  if (!document) {
    return (
      <div className="muse-Scroll">
        <StartForm />
      </div>
    );
  }
  return (
    <DocumentContext.Provider value={document}>
      <Boundary key={document.id} trans={trans}>
        <NotebookView />
      </Boundary>
    </DocumentContext.Provider>
  );
}

export function App({ host }: { host: Host }): JSX.Element {
  return (
    <HostContext.Provider value={host}>
      <Header />
      <Content />
    </HostContext.Provider>
  );
}
