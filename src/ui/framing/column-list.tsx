import * as React from 'react';
import type { Framing } from '../../trace/events';
import { Mark } from '../common/mark';
import { useHost } from '../hooks';

/** A longer list gets a search box. */
const SHORT_LIST = 12;

interface Props {
  readonly framing: Framing;
  readonly target: string;
  readonly unknown: readonly string[];
  onChange(unknown: readonly string[]): void;
}

/** The columns not known at prediction time, with the doubtful ones first. */
export function ColumnList({ framing, target, unknown, onChange }: Props): JSX.Element {
  const { trans } = useHost();
  const [search, setSearch] = React.useState('');
  const doubts = new Set(framing.doubtful.map(({ column }) => column));
  const reasons = new Map(
    [...framing.doubtful, ...framing.excluded.filter(({ leak }) => leak)].map(
      ({ column, reason }) => [column, reason]
    )
  );
  const columns = [...new Set([...reasons.keys(), ...framing.columns])].filter(
    column => column !== target && column.toLowerCase().includes(search.toLowerCase())
  );
  return (
    <fieldset className="muse-Field">
      <legend className="muse-Label">{trans.__('Not known at prediction time')}</legend>
      <span className="muse-Hint">
        {trans.__('Tick what you would only learn afterwards. It is left out of the model.')}
      </span>
      {framing.columns.length > SHORT_LIST && (
        <input
          type="search"
          className="muse-Input"
          aria-label={trans.__('Find a column')}
          placeholder={trans.__('Find a column')}
          value={search}
          onChange={event => setSearch(event.target.value)}
          onKeyDown={event => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      <div className="muse-Columns">
        {columns.map(column => (
          <label key={column} data-doubtful={doubts.has(column)}>
            <input
              type="checkbox"
              checked={unknown.includes(column)}
              onChange={event =>
                onChange(
                  event.target.checked
                    ? [...unknown, column]
                    : unknown.filter(other => other !== column)
                )
              }
            />
            <span>
              {column}
              {reasons.has(column) && <span className="muse-Hint">{reasons.get(column)}</span>}
            </span>
            {doubts.has(column) && <Mark kind="attention" />}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
