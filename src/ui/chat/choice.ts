import * as React from 'react';
import type { DriverChoice } from '../common/driver-picker';

/** Who answers in the chat: the run's model or the default one, until the user picks another. */
export const ChoiceContext = React.createContext<DriverChoice | null>(null);

export function useChoice(): DriverChoice {
  return React.useContext(ChoiceContext)!;
}
