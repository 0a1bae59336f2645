import * as React from 'react';
import type { Level, Link, Step } from '../../summary/card';
import { Mark } from '../common/mark';
import { useHost } from '../hooks';
import { CellView } from './cell-view';
import { Details } from './details';
import { FEW_LINES, useDrawnLevels } from './drawn-levels';
import { LineText, LinkText, useLineAnchor } from './line';

export function Reasoning({
  texts,
  links
}: {
  texts: readonly string[];
  links: readonly Link[];
}): JSX.Element | null {
  const { trans } = useHost();
  const anchorOf = useLineAnchor();
  if (texts.length === 0) return null;
  return (
    <blockquote className="muse-Reasoning" aria-label={trans.__('Reasoning')}>
      {texts.map((text, index) => (
        <p key={index} {...anchorOf({ text, links })}>
          <LinkText links={links}>{text}</LinkText>
        </p>
      ))}
    </blockquote>
  );
}

interface Props {
  readonly steps: readonly Step[];
  readonly level: Level;
  /** The run is at rest, so a step that was running is not any more. */
  readonly halted: boolean;
}

const StepView = React.memo(function StepView({
  step,
  index,
  level,
  halted
}: Omit<Props, 'steps'> & { step: Step; index: number }) {
  const anchorOf = useLineAnchor();
  const marks = {
    'not-run': 'pending',
    failed: 'failed',
    running: halted ? 'paused' : 'running'
  } as const;
  return (
    <li className="muse-Step">
      <div className="muse-Step-line" {...anchorOf(step)}>
        <span className="muse-Step-number">{index + 1}</span>
        <span className="muse-Step-text">
          <LineText line={step} />
        </span>
        {step.status !== 'done' && <Mark kind={marks[step.status]} />}
      </div>
      {level >= 4 && <Details details={step.details} />}
      {level === 5 && (
        <>
          <Reasoning texts={step.reasoning} links={step.links} />
          {step.cellIds.map(cellId => (
            <CellView key={cellId} cellId={cellId} />
          ))}
        </>
      )}
    </li>
  );
});

const keyOf = (step: Step, index: number): string => `${index} ${step.cellIds[0]}`;

/** L3, with L4 and L5 under each step. */
export function Steps({ steps, level, halted }: Props): JSX.Element | null {
  const ref = React.useRef<HTMLOListElement>(null);
  const wanted = React.useMemo(
    () => new Map(steps.map((step, index) => [keyOf(step, index), level])),
    [steps, level]
  );
  const isLong = steps.length > FEW_LINES;
  const levelOf = useDrawnLevels({ ref, selector: '.muse-Step', wanted, lowest: 3, isLong });
  if (steps.length === 0) return null;
  return (
    <ol className="muse-Steps" ref={ref}>
      {steps.map((step, index) => (
        <StepView
          key={keyOf(step, index)}
          step={step}
          index={index}
          level={levelOf(keyOf(step, index))}
          halted={halted}
        />
      ))}
    </ol>
  );
}
