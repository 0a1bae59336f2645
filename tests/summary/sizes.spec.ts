import { CardBuilder } from '../../src/summary/cards';
import { runMeasured } from '../support/measured';
import { startWorkspace } from '../support/workspace';
import { parser, texts } from './fixtures';

test('cards show the sizes that the kernel measured, and are remade only when those change', async () => {
  const space = await startWorkspace();
  space.write('a.csv', `age,plan\n${'30,x\n70,y\n'.repeat(600)}${',x\n'.repeat(11)}`);
  const { cells, measured } = await runMeasured(
    space,
    `import pandas as pd
df = pd.read_csv('a.csv')
# %%
clean = df.dropna()
clean = clean[clean.age < 50]
first = df.head()
totals = df.dropna().groupby('plan').size().reset_index(name='customers')`
  ).finally(() => space.stop());
  const builder = new CardBuilder(parser);
  const plain = builder.build(cells, []);
  const cards = builder.build(cells, [], measured);

  expect(JSON.stringify(plain)).not.toContain('→');
  expect(texts(cards.flatMap(card => card.findings))).toEqual([
    'The table “clean”: 1,211 → 600 rows'
  ]);
  const steps = cards.flatMap(card => card.steps);
  expect(steps.at(-1)!.text).toMatch(/\(1,211 → 600 rows\)$/);
  expect(texts(steps.flatMap(step => step.details)).slice(0, 3)).toEqual([
    expect.stringMatching(/a\.csv: 1,211 rows, 2 columns$/),
    expect.stringMatching(/: 1,211 → 1,200 rows$/),
    expect.stringMatching(/: 1,200 → 600 rows$/)
  ]);
  expect(builder.build(cells, [], measured).at(-1)).toBe(cards.at(-1));
}, 120_000);
