import * as React from 'react';
import type { Hints } from '../../trace/events';
import { Field } from '../common/controls';
import { useHost } from '../hooks';
import type { Treatments } from './correction';

interface Props {
  readonly chosen: Treatments;
  onChange(changes: Hints): void;
}

/** The decisions that only the built-in analyst takes as settings. */
export function TreatmentFields({ chosen, onChange }: Props): JSX.Element {
  const { trans } = useHost();
  const field = <K extends keyof Treatments>(
    name: K,
    label: string,
    options: [Treatments[K], string][]
  ): JSX.Element => (
    <Field label={label}>
      <select
        className="muse-Input"
        value={String(chosen[name])}
        onChange={({ target }) => onChange({ [name]: options[target.selectedIndex]![0] })}
      >
        {options.map(([value, text]) => (
          <option key={text} value={String(value)}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
  return (
    <>
      {field('missing', trans.__('Missing numbers'), [
        ['median', trans.__('Fill in the middle value')],
        ['mean', trans.__('Fill in the average')],
        ['drop', trans.__('Remove rows with gaps')]
      ])}
      {field('outliers', trans.__('Extreme values'), [
        ['rank', trans.__('Soften them')],
        ['keep', trans.__('Keep them as they are')]
      ])}
      {field('models', trans.__('Models to compare'), [
        [['linear', 'boosting'], trans.__('Linear and boosted trees')],
        [['linear'], trans.__('Only the linear model')],
        [['boosting'], trans.__('Only boosted trees')]
      ])}
    </>
  );
}
