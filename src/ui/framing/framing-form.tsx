import * as React from 'react';
import type { Framing, Hints } from '../../trace/events';
import { Button, Field, Form } from '../common/controls';
import { useFocusRequest, useHost } from '../hooks';
import { ColumnList } from './column-list';
import { choicesOf, correction, newTreatments, treatmentsOf, type Choices } from './correction';
import { TreatmentFields } from './treatments';
import { describeMetric } from './words';

interface Props {
  readonly framing: Framing;
  readonly hints: Hints;
  readonly byAnalyst: boolean;
  /** The label of the button that submits. */
  readonly action: string;
  readonly blocked?: boolean;
  onSubmit(changes: Hints): void;
  onClose(): void;
}

export function FramingForm(props: Props): JSX.Element {
  const { framing, hints, byAnalyst, action, blocked, onSubmit, onClose } = props;
  const { trans } = useHost();
  const first = useFocusRequest<HTMLSelectElement>('framing');
  const [edits, setEdits] = React.useState<Partial<Choices>>({});
  const choices = { ...choicesOf(framing), ...edits };
  const edit = (changes: Partial<Choices>): void => setEdits({ ...edits, ...changes });
  const [treated, setTreated] = React.useState<Hints>({});
  const changes = { ...correction(framing, hints, choices), ...newTreatments(hints, treated) };
  const disabled = blocked || Object.keys(changes).length === 0;

  // A derived target or time is not among the input's columns, but must still show as chosen.
  const options = (current: string | null): JSX.Element[] =>
    [...new Set([...framing.columns, ...(current === null ? [] : [current])])].map(column => (
      <option key={column} value={column}>
        {column}
      </option>
    ));
  const optionalColumn = (key: 'time' | 'group', label: string): JSX.Element => (
    <Field label={label}>
      <select
        className="muse-Input"
        value={choices[key] ?? ''}
        onChange={({ target }) => edit({ [key]: target.value || null })}
      >
        <option value="">{trans.__('None')}</option>
        {options(framing[key])}
      </select>
    </Field>
  );
  const submit = (): void => {
    if (disabled) return;
    onSubmit(changes);
    onClose();
  };

  return (
    <Form
      className="muse-Stack"
      aria-label={trans.__('Change the setup')}
      onSubmit={submit}
      onKeyDown={event => event.key === 'Escape' && onClose()}
    >
      <Field label={trans.__('Column to predict')}>
        <select
          ref={first}
          className="muse-Input"
          value={choices.target}
          onChange={({ target }) => edit({ target: target.value })}
        >
          {options(framing.target)}
        </select>
      </Field>
      {choices.target === framing.target && (
        <Field label={trans.__('Judged by')}>
          <select
            className="muse-Input"
            value={choices.metric}
            onChange={({ target }) => edit({ metric: target.value })}
          >
            {[...new Set([...framing.metrics, framing.metric])].map(metric => (
              <option key={metric} value={metric}>
                {describeMetric(metric).label}
              </option>
            ))}
          </select>
          <span className="muse-Hint">{describeMetric(choices.metric).meaning}</span>
        </Field>
      )}
      {optionalColumn('time', trans.__('Time column, to test on the latest rows'))}
      {optionalColumn('group', trans.__('Who or what has several rows, such as a customer'))}
      <ColumnList
        framing={framing}
        target={choices.target}
        unknown={choices.unknown}
        onChange={unknown => edit({ unknown })}
      />
      {byAnalyst && (
        <TreatmentFields
          chosen={treatmentsOf({ ...hints, ...treated })}
          onChange={more => setTreated({ ...treated, ...more })}
        />
      )}
      <div className="muse-Actions">
        <Button look="primary" type="submit" aria-disabled={disabled}>
          {action}
        </Button>
        <Button onClick={onClose}>{trans.__('Cancel')}</Button>
      </div>
    </Form>
  );
}
