// Seeded tables for the analyst's tests.
export type Row = Record<string, string | number | boolean | null>;

export function generator(seed = 1) {
  let state = seed;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return {
    uniform,
    normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
    int: (below: number) => Math.floor(uniform() * below),
    pick: <T>(values: readonly T[]) => values[Math.floor(uniform() * values.length)]
  };
}

export type Random = ReturnType<typeof generator>;

export function csv(count: number, row: (random: Random, at: number) => Row): string {
  const random = generator(12345);
  const rows = Array.from({ length: count }, (_, at) => row(random, at));
  const line = (cells: Row[string][]) =>
    cells
      .map(cell => (typeof cell === 'string' ? `"${cell.replaceAll('"', '""')}"` : (cell ?? '')))
      .join(',');
  return [Object.keys(rows[0]), ...rows.map(Object.values)].map(line).join('\n') + '\n';
}

export const day = (offset: number) =>
  new Date(Date.UTC(2021, 0, 1 + offset)).toISOString().slice(0, 10);

export const plain = csv(200, ({ normal, pick }) => {
  const size = normal();
  return { size, colour: pick(['red', 'blue']), y: 2 * size + normal() };
});

export const rentals = csv(400, ({ normal }, at) => {
  const warmth = normal();
  const walkIn = Math.round(200 + 40 * warmth + 20 * normal());
  const members = Math.round(500 + 60 * warmth + (at % 7 < 2 ? 150 : 0) + 30 * normal());
  // A measurement that began to be kept late is empty in the first fold.
  const wind = at < 250 ? null : normal();
  return { n: at + 1, when: day(at), warmth, wind, walkIn, members, y: walkIn + members };
});

const people = generator(7);
const traits = Array.from({ length: 60 }, () => [people.normal(), people.int(2)]);
export const visits = csv(360, ({ normal, int }) => {
  const who = int(60);
  const [height, y] = traits[who];
  return { who: `P${100 + who}`, height, reading: 2 * y + normal(), y };
});
