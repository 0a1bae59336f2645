import * as React from 'react';
import type { Candidate, Comparison } from '../../run/overview';
import { capitalise } from '../../summary/words';
import { scoreText, type Words } from './words';

/** Where each value lies on an axis that holds every model's spread, in percent of its length. */
export function axisOf(models: readonly Candidate[]): (value: number) => number {
  const low = Math.min(...models.map(({ mean, spread = 0 }) => mean - spread));
  const high = Math.max(...models.map(({ mean, spread = 0 }) => mean + spread));
  return value => (high > low ? 4 + (92 * (value - low)) / (high - low) : 50);
}

/**
 * A dot for each model's mean, on a line for its spread. Dots need no zero to start from, so
 * negative scores are no special case. The chosen model is a diamond, and the guess a ring.
 */
export function ComparisonChart({
  trans,
  comparison
}: {
  trans: Words;
  comparison: Comparison;
}): JSX.Element {
  const { label, better, models, on } = comparison;
  const [caption, tag] =
    on === 'folds'
      ? [trans.__('%1 in cross-validation.', capitalise(label)), trans.__('chosen')]
      : [trans.__('%1 on the test rows.', capitalise(label)), trans.__('last')];
  const axis = axisOf(models);
  const at = (value: number): string => `${axis(value).toFixed(1)}%`;
  const guess = models.find(({ isGuess }) => isGuess);
  const direction =
    better && (better === 'lower' ? trans.__('Lower is better.') : trans.__('Higher is better.'));
  return (
    <figure className="muse-Chart">
      <figcaption>
        <b>{caption}</b> {direction}
      </figcaption>
      <ul>
        {models.map(({ name, mean, spread, isGuess, isChosen }, index) => (
          <li key={index} data-chosen={isChosen} data-guess={isGuess}>
            <span className="muse-Chart-name">
              {name} {isChosen && <span className="muse-Chart-tag">{tag}</span>}
            </span>{' '}
            <span className="muse-Chart-score">
              {scoreText(comparison, mean)}
              {!!spread && <span> ± {scoreText(comparison, spread)}</span>}
            </span>
            <svg aria-hidden>
              <line className="muse-Chart-axis" x1="0" x2="100%" y1="50%" y2="50%" />
              {guess && !isGuess && (
                <line
                  className="muse-Chart-guess"
                  x1={at(guess.mean)}
                  x2={at(guess.mean)}
                  y1="0"
                  y2="100%"
                />
              )}
              {!!spread && (
                <line
                  className="muse-Chart-spread"
                  x1={at(mean - spread)}
                  x2={at(mean + spread)}
                  y1="50%"
                  y2="50%"
                />
              )}
              <svg x={at(mean)} y="50%">
                {isChosen ? <path d="M0-6L6 0L0 6L-6 0Z" /> : <circle r="3.5" />}
              </svg>
            </svg>
          </li>
        ))}
      </ul>
      <p>
        {models.some(({ spread }) => spread) && trans.__('A bar shows the spread between folds.')}{' '}
        {guess && trans.__('The dashes mark the naive guess.')}
      </p>
    </figure>
  );
}
