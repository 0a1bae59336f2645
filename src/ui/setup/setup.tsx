import * as React from 'react';
import type { SetupState } from '../../llm/setup';
import { messageOf } from '../../trace/errors';
import { Button } from '../common/controls';
import { Notice } from '../common/mark';
import { useFocusRequest, useHost, useLive, usePanel } from '../hooks';
import { ProviderView } from './provider';
import { approvalWords } from './words';

function Rules({ setup }: { setup: SetupState }): JSX.Element | null {
  const { trans, models } = useHost();
  const policy = useLive(models, () => models.value.policy);
  const { allowedModels, snapshotMemory } = setup;
  const rules = [
    allowedModels.length > 0 &&
      trans.__('Only these models may be used: %1.', allowedModels.join(', ')),
    policy?.defaults.agent && trans.__('%1 does the work by default.', policy.defaults.agent),
    policy?.defaults.summary && trans.__('%1 words the cards by default.', policy.defaults.summary),
    approvalWords(trans, policy),
    snapshotMemory !== null &&
      trans.__('Snapshots for checks and rewinds may use %1 MB of memory.', snapshotMemory)
  ].filter(Boolean);
  if (rules.length === 0) return null;
  return (
    <section aria-label={trans.__('Set by your administrator')}>
      <h4>{trans.__('Set by your administrator')}</h4>
      {rules.map((rule, index) => (
        <p key={index}>{rule}</p>
      ))}
    </section>
  );
}

/** What is set up for each provider. Opening it sends nothing to any of them. */
export function SetupView(): JSX.Element {
  const { trans, state, models } = useHost();
  const [setup, setSetup] = React.useState<SetupState>();
  const [problem, setProblem] = React.useState<string>();
  const heading = useFocusRequest<HTMLHeadingElement>('models');
  const reload = React.useCallback(async (): Promise<void> => {
    try {
      const [described] = await Promise.all([models.catalog.setup.describe(), models.reset()]);
      setSetup(described);
      setProblem(undefined);
    } catch (error) {
      setProblem(messageOf(error));
    }
  }, [models]);
  React.useEffect(() => void reload(), [reload]);

  // Whatever else asks for the keyboard is behind this view.
  const wanted = usePanel(({ focus }) => focus !== undefined && focus !== 'models');
  React.useEffect(() => {
    if (wanted) state.set({ settingUp: false });
  }, [wanted, state]);

  const close = (): void => state.set({ settingUp: false, focus: 'header' });
  return (
    <div className="muse-Scroll">
      <div
        className="muse-Start muse-Setup"
        role="region"
        aria-label={trans.__('Set up a model')}
        onKeyDown={({ key }) => key === 'Escape' && close()}
      >
        <div className="muse-Setup-title">
          <h3 ref={heading} tabIndex={-1}>
            {trans.__('Set up a model')}
          </h3>
          <Button onClick={close}>{trans.__('Done')}</Button>
        </div>
        <p className="muse-Hint">
          {trans.__(
            'One model is enough for open goals, questions and requests. A test sends it one short line, and none of your data.'
          )}
        </p>
        {problem && (
          <Notice kind="failed">
            <p>{problem}</p>
            <Button look="link" onClick={() => void reload()}>
              {trans.__('Try again')}
            </Button>
          </Notice>
        )}
        {setup?.providers.map(provider => (
          <ProviderView key={provider.provider} state={provider} reload={reload} />
        ))}
        {setup && <Rules setup={setup} />}
      </div>
    </div>
  );
}
