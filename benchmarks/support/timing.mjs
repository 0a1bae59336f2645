export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The milliseconds that `work` takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of what each side returns. They take turns, so that drift falls on all alike. */
export async function inTurns(rounds, sides) {
  const values = Object.fromEntries(Object.keys(sides).map(name => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, side] of Object.entries(sides)) values[name].push(await side(round));
  }
  return Object.fromEntries(Object.entries(values).map(([name, all]) => [name, median(all)]));
}
