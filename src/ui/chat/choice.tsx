import * as React from 'react';
import type { RunView } from '../../run/view';
import { type DriverChoice, useDriverChoice } from '../common/driver-picker';
import { modelOf } from '../run/status';

const ChoiceContext = React.createContext<DriverChoice | null>(null);

/** Who answers and revises: the run's model or the default one, until the user picks another. */
export function Choice({ run, children }: React.PropsWithChildren<{ run?: RunView }>): JSX.Element {
  const choice = useDriverChoice(modelOf(run));
  return <ChoiceContext.Provider value={choice}>{children}</ChoiceContext.Provider>;
}

export function useChoice(): DriverChoice {
  return React.useContext(ChoiceContext)!;
}
