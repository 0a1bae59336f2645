import type { Reading } from './reading';
import type { Activity } from './vocabulary';

/** The parts of an analysis, and how well each activity fits into them. */
const PHASES: readonly { title: string; fits: Partial<Record<Activity, number>> }[] = [
  { title: 'Loading the data', fits: { load: 1, inspect: 0.9, explore: 0.2 } },
  { title: 'Exploring the data', fits: { explore: 1, inspect: 0.95, features: 0.3, clean: 0.2 } },
  { title: 'Cleaning the data', fits: { clean: 1, inspect: 0.7, features: 0.5 } },
  { title: 'Preparing the columns', fits: { features: 1, clean: 0.6, split: 0.6, inspect: 0.5 } },
  { title: 'Splitting the data', fits: { split: 1, inspect: 0.3 } },
  { title: 'Building models', fits: { model: 1, split: 0.9, evaluate: 0.7, features: 0.5 } },
  { title: 'Checking the predictions', fits: { evaluate: 1, explore: 0.5, save: 0.5 } },
  { title: 'Saving the results', fits: { save: 1 } }
];

/** In units of an action's weight. One cell amid others of another kind never earns two changes. */
const COST_OF_CHANGE = 2.9;

export interface Phase {
  readonly title: string;
  readonly readings: readonly Reading[];
}

/** The split of cells into phases that fits them best, less a cost for each change (Viterbi). */
export function splitByActivity(readings: readonly Reading[]): Phase[] {
  const active = readings.flatMap(({ main }, at) => (main ? [{ main, at }] : []));
  // A few cells that are understood must not name many that are not.
  if (active.length * 5 <= readings.filter(reading => !introduces(reading)).length)
    return [{ title: untitled(readings), readings }];

  const best = (scores: readonly number[]): number => scores.indexOf(Math.max(...scores));
  let scores = PHASES.map(() => 0);
  const origins = active.map(({ main }) => {
    const leader = best(scores);
    const changed = scores[leader]! - COST_OF_CHANGE;
    const origin = scores.map((score, phase) => (score >= changed ? phase : leader));
    scores = PHASES.map(
      ({ fits }, phase) =>
        Math.max(scores[phase]!, changed) + main.weight * (fits[main.activity!] ?? 0)
    );
    return origin;
  });

  const phases: Phase[] = [];
  let end = readings.length;
  for (let step = active.length - 1, phase = best(scores); step >= 0; step--) {
    const origin = origins[step]![phase]!;
    if (step > 0 && origin === phase) continue;
    // Notes and imports belong to what follows them.
    let start = step === 0 ? 0 : active[step]!.at;
    while (start > 0 && introduces(readings[start - 1]!)) start--;
    phases.push({ title: PHASES[phase]!.title, readings: readings.slice(start, end) });
    [end, phase] = [start, origin];
  }
  return phases.reverse();
}

function introduces({ main, facts }: Reading): boolean {
  return (
    !main &&
    (facts?.operations.every(
      ({ kind }) => kind === 'import' || kind === 'define' || kind === 'set'
    ) ??
      true)
  );
}

function untitled(readings: readonly Reading[]): string {
  if (readings.every(({ facts }) => !facts)) return 'Notes';
  const imports = readings.some(({ facts }) =>
    facts?.operations.some(({ kind }) => kind === 'import')
  );
  return imports && readings.length <= 3 ? 'Getting ready' : 'Calculations';
}
