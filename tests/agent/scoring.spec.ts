import path from 'node:path';
import { columnsOf, scoreElsewhere } from '../analyst/scoring';
import { call, inTurn, useAgent } from '../support/agent';

const { agent, play } = useAgent();

const ORDERS = Array.from(
  { length: 40 },
  (_, at) =>
    `${7 + (at % 3)},2024-03-${10 + (at % 20)},"$${1 + (at % 4)},${100 + at}.50",${at === 5 ? 'C' : ''}${5000 + at}`
).join('\n');
const names = ['store', 'day', 'amount', 'order'];

// Its helper has the name of one of the checks.
const source = (rate: number) => `import pandas as pd

def shown(rows):
    return rows["store"].astype(str).map({"7": 100, "8": 200, "9": 300})

def predict_rows(rows):
    days = (rows["day"] - pd.Timestamp("2024-03-01")).dt.days
    amount = rows["amount"].str.replace("[$,]", "", regex=True).astype(float)
    sign = rows["order"].str.startswith("C").map({True: -1, False: 1})
    return pd.DataFrame({"prediction": sign * (shown(rows) + days + ${rate} * amount)})`;

it('gives a model’s own predictions the checks of a new file, without MUSE too', async () => {
  agent.write('orders.csv', ORDERS);
  const add = (more: object) => ({
    calls: [
      call('add_scoring_cell', {
        path: 'orders.csv',
        names,
        numbers: ['amount'],
        others: ['day', 'order'],
        categories: ['store'],
        source: source(2),
        ...more
      })
    ]
  });
  const trial = `(RUN_DIR / "predictions.csv").write_text("y_pred\\n100\\n300")
print(len(score_file("orders.csv")))
(RUN_DIR / "scored_orders.csv").unlink()`;
  const page = await play(
    inTurn(
      add({ numbers: ['price'] }),
      add({ source: source(1) }),
      add({}),
      { calls: [call('add_cell', { title: 'Try it', source: trial })] },
      ({ turns }) => {
        const [, cell_id] = /Cell (\w+) ran/.exec(turns.at(-1)!.results[0].text)!;
        return { calls: [call('delete_cell', { cell_id })] };
      }
    ),
    []
  );
  const said = agent.results().map(({ text }) => text);
  expect(said[0]).toMatch(/no column "price". It has: store, day, amount, order/);
  expect(said[3]).toMatch(/\(40 in all\).*\n40$/m);
  expect(page.notebook.cells().filter(cell => cell.source.includes('score_file'))).toHaveLength(1);
  expect(page.session.view.checks.warnings).toEqual([]);

  const files = {
    'german.csv':
      'Export\n\namount;store;day;order\n$1.000,50;8;2024-03-11;1\n$2.000;09;2024-03-12;C2\n;;;\n',
    'lacking.csv': 'store,day,order\n7,2024-03-11,1\n',
    'typed.csv': 'store,day,amount,order\n7,2024-03-11,much,1\n',
    'other.csv': 'store,day,amount,order\n12,2024-03-11,5,1\n'
  };
  for (const [name, text] of Object.entries(files)) agent.write(name, text);
  const { path: scored } = await page.session.score('german.csv');
  expect(columnsOf(agent.read(scored), 'prediction').flat()).toEqual(['2211.0', '-4311.0', '']);

  const found = scoreElsewhere(
    path.join(agent.dir, page.notebook.path),
    `found = []
for name in ${JSON.stringify(Object.keys(files).slice(1))}:
    try:
        score_file(name)
    except ValueError as error:
        found.append(str(error))
print(json.dumps(found))`
  );
  expect(found).toEqual([
    expect.stringMatching(/lacks columns.*“amount”/),
    expect.stringMatching(/“amount” should hold numbers.*“much”/),
    expect.stringMatching(/depends on “store”.*“12”/)
  ]);
});

it('hands predict_rows each column as the original had it', async () => {
  await agent.python(`import pandas as pd
at = pd.Series(range(40))
pd.DataFrame({
    "price": at.map("1.{0:03},50 €".format),
    "gain": at.map(lambda n: f"({n + 1}.5)" if n % 2 else f"{n}.5"),
    "shop": 876359525398805717 + at % 3,
    "time": pd.date_range("2024-03-30", periods=40, freq="5h", tz="Europe/Berlin"),
}).to_parquet("sales.parquet")`);
  const input = {
    path: 'sales.parquet',
    numbers: ['price', 'gain'],
    categories: ['shop'],
    others: ['time'],
    source: `def predict_rows(rows):
    return rows.assign(prediction=[" ".join(map(str, [*row, type(row[2])])) for row in rows.values])`
  };
  const { session } = await play(inTurn({ calls: [call('add_scoring_cell', input)] }), []);
  const given = async (name: string) =>
    columnsOf(agent.read((await session.score(name)).path), 'prediction').flat();
  const rest = `876359525398805718 2024-03-30 05:00:00+01:00 <class 'int'>"`;
  expect((await given('sales.parquet'))[1]).toBe(`"1.001,50 € (2.5) ${rest}`);
  agent.write('new.csv', 'price,gain,shop,time\n7.25,2.5-,876359525398805718,2024-03-30 05:00\n');
  expect(await given('new.csv')).toEqual([`"7,25 -2.5 ${rest}`]);
});
