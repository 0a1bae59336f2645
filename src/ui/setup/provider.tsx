import * as React from 'react';
import { PROVIDER_NAMES, type ProviderState } from '../../llm/setup';
import { messageOf } from '../../trace/errors';
import { Button, once } from '../common/controls';
import { Mark } from '../common/mark';
import { useHost } from '../hooks';
import { KeyForm } from './key-form';
import { sourceWords } from './words';

interface Outcome {
  readonly kind: 'running' | 'done' | 'failed';
  readonly text: string;
}

interface Props {
  readonly state: ProviderState;
  reload(): Promise<void>;
}

function Standing({ state: { sources, may, saved } }: Pick<Props, 'state'>): JSX.Element {
  const { trans } = useHost();
  const [used] = sources;
  return (
    <>
      {!used ? (
        <p>{trans.__('Not set up.')}</p>
      ) : used.problem ? (
        <p>{used.problem}</p>
      ) : (
        <p>
          {sourceWords(trans, used)} {trans.__('Requests go to %1', used.endpoint)}
        </p>
      )}
      {saved && used?.source !== 'user' ? (
        <p className="muse-Hint">
          {trans.__('What you saved is not used, because your administrator does not allow it.')}
        </p>
      ) : (
        may === 'nothing' && (
          <p className="muse-Hint">
            {trans.__('Your administrator does not allow a key of your own here.')}
          </p>
        )
      )}
    </>
  );
}

export function ProviderView({ state, reload }: Props): JSX.Element {
  const { trans, models } = useHost();
  const { provider, sources, may, saved } = state;
  const [editing, setEditing] = React.useState<'key' | 'address'>();
  const [outcome, setOutcome] = React.useState<Outcome>();
  const heading = React.useRef<HTMLHeadingElement>(null);
  const testing = React.useRef<AbortController>();
  React.useEffect(() => () => testing.current?.abort(), []);

  /** The control that has the keyboard is about to go, and a test's result would be out of date. */
  const turnTo = (form?: typeof editing): void => {
    testing.current?.abort();
    heading.current?.focus();
    setOutcome(undefined);
    setEditing(form);
  };
  const test = async (): Promise<void> => {
    testing.current?.abort();
    const { signal } = (testing.current = new AbortController());
    setOutcome({ kind: 'running', text: trans.__('Testing…') });
    const result = await models.catalog.test(provider, signal).then<Outcome, Outcome>(
      ({ name }) => ({ kind: 'done', text: trans.__('It works: %1 answered.', name) }),
      error => ({ kind: 'failed', text: messageOf(error) })
    );
    if (!signal.aborted) setOutcome(result);
  };
  const remove = async (): Promise<void> => {
    turnTo();
    try {
      await models.catalog.setup.remove(provider);
      await reload();
      setOutcome({ kind: 'done', text: trans.__('Removed from the Jupyter server.') });
    } catch (error) {
      setOutcome({ kind: 'failed', text: messageOf(error) });
    }
  };

  const own = sources.find(({ source }) => source === 'user');
  const elsewhere = own?.problem === '' && own.endpoint !== state.endpoint;
  const name = PROVIDER_NAMES[provider];
  const mayBeLocal = provider === 'anthropic' && may === 'address';
  const title = mayBeLocal ? trans.__('%1, or a local model', name) : name;
  const actions = [
    sources.length > 0 && { label: trans.__('Test'), run: test },
    elsewhere && { label: trans.__('Change address or key'), run: () => turnTo('address') },
    may !== 'nothing' && {
      // It must not invite the key of a gateway that is in use, since it goes to the provider.
      label:
        sources[0]?.endpoint && sources[0].endpoint !== state.endpoint
          ? trans.__('Use %1 directly', name)
          : own
            ? trans.__('Replace key')
            : trans.__('Add a %1 key', name),
      run: () => turnTo('key')
    },
    may === 'address' &&
      !elsewhere && {
        label: mayBeLocal ? trans.__('Use a local server') : trans.__('Use another address'),
        run: () => turnTo('address')
      },
    saved && { label: trans.__('Remove'), run: remove }
  ].filter(action => action !== false);
  return (
    <section aria-label={title}>
      <h4 ref={heading} tabIndex={-1}>
        {title}
      </h4>
      <Standing state={state} />
      <div role="status">
        {outcome && (
          <div className="muse-Notice" data-kind={outcome.kind}>
            <Mark kind={outcome.kind} />
            <div className="muse-Notice-body">{outcome.text}</div>
          </div>
        )}
      </div>
      {editing ? (
        <KeyForm
          state={state}
          withAddress={editing === 'address'}
          onCancel={() => turnTo()}
          onSaved={async () => {
            await reload();
            turnTo();
            await test();
          }}
        />
      ) : (
        actions.length > 0 && (
          <div className="muse-Actions">
            {actions.map(({ label, run }) => (
              <Button key={label} onClick={once(run)}>
                {label}
              </Button>
            ))}
          </div>
        )
      )}
    </section>
  );
}
