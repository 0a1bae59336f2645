import { settingsIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import { PROVIDER_NAMES } from '../../llm/setup';
import type { Driver } from '../../trace/events';
import { useHost, useLive } from '../hooks';
import { setUpModel } from '../host';
import { Button, IconButton } from './controls';
import { Notice } from './mark';
import { SetUpLink } from './set-up-link';

const keyOf = (driver: Driver): string =>
  driver === 'builtin' ? driver : `${driver.provider}/${driver.id}`;

/** Without what the catalog adds, which has no place in a trace. */
const bare = (driver: Driver): Driver =>
  driver === 'builtin' ? driver : { provider: driver.provider, id: driver.id };

export interface DriverChoice {
  /** Undefined while the default is not known. */
  readonly driver?: Driver;
  /** Whether there is any provider to choose from. */
  readonly offered: boolean;
  choose(driver: Driver): void;
  /** The driver to use, or undefined if finding the default raised a problem that is yet unseen. */
  settle(): Promise<Driver | undefined>;
}

/** The user's choice, or else `initial`, or else the preferred model, or else the built-in analyst. */
export function useDriverChoice(initial?: Driver): DriverChoice {
  const { models } = useHost();
  const { providers, phase, preferred } = useLive(models, () => models.value);
  const [chosen, choose] = React.useState<Driver>();
  const known = phase === 'listed' || providers?.length === 0;
  const driver = chosen ?? initial ?? (known ? (preferred ?? 'builtin') : undefined);
  const settle = async (): Promise<Driver | undefined> => {
    if (driver) return bare(driver);
    await models.list();
    const { preferred, problems } = models.value;
    if (preferred) return bare(preferred);
    return problems.length === 0 ? 'builtin' : undefined;
  };
  return { driver, offered: !!providers?.length, choose, settle };
}

/** `builtin` is what the choice of no model is called. */
export function DriverPicker({
  choice,
  builtin
}: {
  choice: DriverChoice;
  builtin?: string;
}): JSX.Element {
  const { trans, state, models } = useHost();
  const { providers = [], models: listed, phase } = useLive(models, () => models.value);
  const { driver } = choice;
  const unlisted =
    driver && driver !== 'builtin' && !listed.some(model => keyOf(model) === keyOf(driver));
  return (
    <span className="muse-Picker">
      <select
        className="muse-Input"
        aria-label={trans.__('Who does the work')}
        value={driver ? keyOf(driver) : ''}
        onFocus={() => void models.list()}
        onChange={({ target }) =>
          choice.choose(listed.find(model => keyOf(model) === target.value) ?? 'builtin')
        }
      >
        {!driver && (
          <option value="">
            {phase === 'listing' ? trans.__('Listing the models…') : trans.__('The default model')}
          </option>
        )}
        {unlisted && <option value={keyOf(driver)}>{driver.id}</option>}
        <option value="builtin">{builtin ?? trans.__('Built-in analyst')}</option>
        {providers.map(({ provider }) => (
          <optgroup key={provider} label={PROVIDER_NAMES[provider]}>
            {listed
              .filter(model => model.provider === provider)
              .map(model => (
                <option key={model.id} value={keyOf(model)}>
                  {model.name}
                </option>
              ))}
          </optgroup>
        ))}
      </select>
      {choice.offered && (
        <IconButton
          icon={settingsIcon}
          label={trans.__('Set up a model')}
          onClick={() => setUpModel(state)}
        />
      )}
    </span>
  );
}

/** Why models are missing from the picker, such as a rejected key. */
export function ListingProblems(): JSX.Element | null {
  const { trans, models } = useHost();
  const problems = useLive(models, () => models.value.problems);
  if (problems.length === 0) return null;
  return (
    <Notice kind="failed">
      {problems.map(problem => (
        <p key={problem}>{problem}</p>
      ))}
      <Button look="link" onClick={() => void models.retry()}>
        {trans.__('Try again')}
      </Button>
      <SetUpLink />
    </Notice>
  );
}
