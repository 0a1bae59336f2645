import * as React from 'react';
import { amount } from '../../agent/analyst/words';
import type { FlowStep, RowFlow } from '../../run/overview';
import type { Link } from '../../summary/card';
import { bandsOf, outlineOf, stretchesOf } from './stream';
import { changeText, partName, stepName, type Words } from './words';

interface Props {
  readonly trans: Words;
  readonly flow: RowFlow;
}

/** All that was lost, gained and regrouped on the way, in a few words. */
function summaryOf({ trans, flow: { steps, parts } }: Props): string {
  const phrases = stretchesOf(steps).flatMap((own, at, all) => {
    const later = at === all.length - 1 ? parts.flatMap(part => part.steps) : [];
    const sum = (key: 'lost' | 'gained'): number =>
      [...own, ...later].reduce((rows, step) => rows + step[key], 0);
    const [start, lost, gained] = [own[0]!.rows, sum('lost'), sum('gained')];
    return [
      at > 0 ? trans.__('regrouped into %1', amount(start)) : '',
      changeText(trans, { rows: start - lost + gained, lost, gained })
    ];
  });
  return phrases.filter(Boolean).join('; ') || trans.__('none lost');
}

/** The rows as a stream from their file to the sides of the split. Its words say the same. */
export function RowStream({ trans, flow }: Props): JSX.Element {
  const { steps, parts } = flow;
  const ends =
    parts.length > 0
      ? parts.map(({ role, rows }) => ({ rows, name: partName(trans, role) }))
      : [{ rows: steps.at(-1)!.rows, name: trans.__('now') }];
  return (
    <span className="muse-Stream">
      <span className="muse-Stream-summary">
        <b>
          {steps[0]!.kind === 'read'
            ? trans.__('%1 rows read:', amount(steps[0]!.rows))
            : trans.__('%1 rows:', amount(steps[0]!.rows))}
        </b>{' '}
        {summaryOf({ trans, flow })}
      </span>{' '}
      <span className="muse-Stream-picture">
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          {bandsOf(flow).map((band, at) => (
            <path key={at} d={outlineOf(band)} data-kind={band.kind}>
              {band.step && <title>{stepName(trans, band.step)}</title>}
            </path>
          ))}
        </svg>
      </span>
      <span className="muse-Stream-ends">
        {ends.map(({ rows, name }) => (
          <span key={name}>
            <b>{amount(rows)}</b> {name}{' '}
          </span>
        ))}
      </span>
    </span>
  );
}

type Linked = React.ComponentType<React.PropsWithChildren<{ links: readonly Link[] }>>;
const Unlinked: Linked = ({ children }) => <span>{children}</span>;

/** Each step of the stream in words, with the rows after it. `Linked` makes words lead to a cell. */
export function RowSteps({
  trans,
  flow: { steps, parts },
  Linked = Unlinked
}: Props & { Linked?: Linked }): JSX.Element {
  const row = (name: string, rows: number, link: Link, change = ''): JSX.Element => (
    <>
      <span>
        <Linked links={[link]}>{name}</Linked>
        {change && <span className="muse-RowSteps-change"> {change}</span>}
      </span>{' '}
      <b>{amount(rows)}</b>
    </>
  );
  const item = (step: FlowStep, at: number, isInner?: boolean): JSX.Element => (
    <li key={at} data-inner={isInner}>
      {row(stepName(trans, step), step.rows, step.link, changeText(trans, step))}
    </li>
  );
  const names = {
    train: trans.__('To train the model'),
    validation: trans.__('Set aside to tune it'),
    test: trans.__('Set aside to test it'),
    unused: trans.__('Not used')
  };
  return (
    <ol className="muse-RowSteps" aria-label={trans.__('The rows after each step')}>
      {steps.map((step, at) => item(step, at))}
      {parts.map(({ role, rows, link, steps: later }) => (
        <React.Fragment key={role}>
          <li data-role={role}>{row(names[role], rows, link)}</li>
          {later.map((step, at) => item(step, at, true))}
        </React.Fragment>
      ))}
    </ol>
  );
}
