import { caretDownEmptyThinIcon, caretUpEmptyThinIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { Level } from '../../summary/card';
import { IconButton } from '../common/controls';
import { useHost, usePanel } from '../hooks';
import { setLevel } from '../host';
import { LEVELS, levelName } from '../words';

export function LevelSlider(): JSX.Element {
  const { trans, state } = useHost();
  const level = usePanel(all => all.level);
  const name = levelName(trans, level);
  return (
    <div className="muse-Slider">
      <div className="muse-Slider-name" aria-hidden>
        <span className="muse-Label">{trans.__('Detail')}</span>
        {name}
      </div>
      <div className="muse-Slider-track">
        <input
          type="range"
          min={1}
          max={5}
          value={level}
          aria-label={trans.__('Level of detail')}
          aria-valuetext={`L${level}: ${name}`}
          onChange={({ target }) => setLevel(state, target.valueAsNumber as Level)}
        />
        <div className="muse-Slider-ticks" aria-hidden>
          {LEVELS.map(tick => (
            <span
              key={tick}
              title={levelName(trans, tick)}
              data-current={tick === level}
              onClick={() => setLevel(state, tick)}
            >
              L{tick}
            </span>
          ))}
        </div>
      </div>
    </div>
  );
}

export function CardLevel({ cardId, level }: { cardId: string; level: Level }): JSX.Element {
  const { trans, state } = useHost();
  const move = (by: number): void => {
    const next = LEVELS.find(other => other === level + by);
    if (next) state.set({ cardLevels: new Map(state.value.cardLevels).set(cardId, next) });
  };
  // At an end, a button stays focusable, so that the keyboard keeps its place.
  return (
    <div className="muse-CardLevel">
      <IconButton
        icon={caretUpEmptyThinIcon}
        label={trans.__('Less detail')}
        aria-disabled={level === 1}
        onClick={() => move(-1)}
      />
      <span title={levelName(trans, level)}>L{level}</span>
      <IconButton
        icon={caretDownEmptyThinIcon}
        label={trans.__('More detail')}
        aria-disabled={level === 5}
        onClick={() => move(1)}
      />
    </div>
  );
}
