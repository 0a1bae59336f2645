import { makePlan } from '../../src/agent/analyst/plan';
import { Waiting } from '../../src/agent/context';
import { MuseError } from '../../src/trace/errors';
import type { Hints } from '../../src/trace/events';
import { startWorkspace, type Workspace } from '../support/workspace';
import { csv, day, generator, plain, rentals, visits } from './tables';

let space: Workspace;
beforeAll(async () => (space = await startWorkspace()));
afterAll(() => space.stop());

function plan(table: string, hints: Hints = {}, goal = 'Predict y', inputs = ['table.csv']) {
  space.write('table.csv', table);
  return makePlan({
    kernel: space.kernel,
    signal: new AbortController().signal,
    state: () => ({ goal, inputs, hints, answers: new Map(), executions: new Map() }),
    ask(question: any) {
      throw new Waiting(question);
    }
  } as any);
}

const excluded = async (table: string, hints?: Hints) =>
  (await plan(table, hints)).inputs.excluded.map(({ column, leak }) => column + (leak ? '!' : ''));

test('a file is measured again only once it has changed', async () => {
  const [measured, call] = [new Map(), jest.spyOn(space.kernel, 'call')];
  const again = (hints: Hints = {}) => {
    call.mockClear();
    const state = { goal: 'Predict y', inputs: ['once.csv'], hints, executions: new Map() };
    return makePlan({
      kernel: space.kernel,
      measured,
      state: () => ({ ...state, answers: new Map() })
    } as any);
  };
  const called = () => call.mock.calls.map(([, name]) => name);
  const table = csv(200, ({ normal }) => ({ x: normal(), y: normal() }));
  space.write('once.csv', table);
  const first = await again();
  expect(called()).toEqual(expect.arrayContaining(['load_text', 'profile', 'relate']));
  expect(await again({ models: ['linear'] })).toEqual({ ...first, models: ['dummy', 'linear'] });
  expect(called()).toEqual(['missing_libraries', 'peek', 'measure']);
  space.write('once.csv', table.replace('x', 'z'));
  expect((await again()).inputs.numeric).toEqual(['z']);
  call.mockRestore();
});

describe('columns', () => {
  test('identifiers, constants and free text go, and measurements stay', async () => {
    const table = csv(500, ({ normal, int, pick }, at) => ({
      counter: at,
      shuffled: (at * 37) % 500,
      code: `A-${at}`,
      same: 'x',
      empty: null,
      remark: Array.from({ length: 8 }, () => pick(['a', 'big', 'cat', 'dog'])).join(' '),
      age: 20 + int(50),
      income: 20_000 + int(900_000),
      tick: int(2) ? 'x' : null,
      y: normal()
    }));
    expect(await excluded(table)).toEqual([
      'counter',
      'shuffled',
      'code',
      'same',
      'empty',
      'remark'
    ]);
  });

  test('decisions do not depend on names', async () => {
    const renamed = rentals.replace(/.*/, 'a,b,c,d,e,f,y');
    expect(await excluded(rentals)).toEqual(['n', 'walkIn!', 'members!']);
    expect(await excluded(renamed)).toEqual(['a', 'e!', 'f!']);
  });

  test('the user has the last word', async () => {
    const hints = { keep: ['walkIn'], exclude: ['warmth'] };
    expect(await excluded(rentals, hints)).toEqual(['n', 'warmth!', 'members!']);
  });

  test('equal rows stay when few combinations exist', async () => {
    const { table } = await plan(
      csv(300, ({ pick }) => ({ a: pick([...'abc']), y: pick([...'uv']) }))
    );
    expect([table.duplicates, table.dropDuplicates]).toEqual([294, false]);
  });
});

describe('leaks', () => {
  test('a rounded product', async () => {
    const table = csv(200, ({ int, uniform }) => {
      const [items, price] = [1 + int(9), 5 + 50 * uniform()];
      return { items, price, other: uniform(), y: Number((items * price).toFixed(2)) };
    });
    expect(await excluded(table)).toEqual(['items!', 'price!']);
  });

  test('a total of three parts', async () => {
    const table = csv(200, ({ int }) => {
      const [a, b, c] = [int(50), int(50), int(50)];
      return { a, b, c, other: int(50), y: a + b - c };
    });
    expect(await excluded(table)).toEqual(['a!', 'b!', 'c!']);
  });

  test('a column filled in for one outcome only', async () => {
    const table = csv(300, ({ int, normal, pick }) => {
      const left = int(5) === 0;
      return { x: normal(), why: left ? pick(['price', 'moved']) : null, y: left ? 'yes' : 'no' };
    });
    expect(await excluded(table)).toEqual(['why!']);
  });

  test('the end of a duration goes, and another later date is raised', async () => {
    const { inputs, split } = await plan(
      csv(300, ({ int }, at) => {
        const days = 1 + int(30);
        return {
          paid: day(at + 5 + int(9)),
          arrived: day(at + days),
          ordered: day(at),
          y: 24 * days
        };
      })
    );
    expect(split.time).toBe('ordered');
    expect(inputs.excluded.map(({ column }) => column)).toEqual(['arrived']);
    expect(inputs.doubtful.map(({ column }) => column)).toEqual(['paid']);
  });

  test('a strong column is raised and kept', async () => {
    const { inputs } = await plan(
      csv(400, ({ normal }) => {
        const x = normal();
        return { x, y: x + 0.2 * normal() };
      })
    );
    expect([inputs.numeric, inputs.doubtful[0].column]).toEqual([['x'], 'x']);
  });
});

describe('the split', () => {
  test('is by time for series that are stored one after another', async () => {
    const { split, inputs } = await plan(
      csv(600, ({ normal }, at) => ({
        when: day(at % 100),
        shop: Math.floor(at / 200),
        item: Math.floor(at / 100) % 2,
        y: normal()
      }))
    );
    expect(split).toMatchObject({ kind: 'time', time: 'when', seriesKeys: ['shop', 'item'] });
    expect(inputs.categorical).toEqual(['shop', 'item']);
  });

  test('is not by a birthday, unless the user says so', async () => {
    const table = csv(200, ({ normal, int }) => ({ born: day(-int(20_000)), y: normal() }));
    expect((await plan(table)).split.kind).toBe('random');
    expect((await plan(table, { time: 'born' })).split.kind).toBe('time');
  });

  test('is by entity, whose fixed traits are no leaks', async () => {
    const { split, inputs } = await plan(visits);
    expect(split).toMatchObject({ kind: 'group', group: 'who' });
    expect([inputs.numeric, inputs.doubtful]).toEqual([['height', 'reading'], []]);
    expect((await plan(visits, { group: null })).split.kind).toBe('stratified');
  });

  test('tells a numbered entity from a quantity', async () => {
    const { normal } = generator(3);
    const effects = Array.from({ length: 50 }, normal);
    const table = (effect: (key: number) => number) =>
      csv(400, ({ int, normal }) => {
        const key = int(50);
        return { key, x: normal(), y: effect(key) + 0.5 * normal() };
      });
    expect((await plan(table(key => effects[key]))).split.kind).toBe('group');
    expect((await plan(table(key => key / 15))).split.kind).toBe('random');
  });
});

describe('the target', () => {
  const target = async (y: (random: any) => any, hints?: Hints, goal?: string) =>
    (
      await plan(
        csv(400, random => ({ x: random.normal(), y: y(random) })),
        hints,
        goal
      )
    ).target;

  test('a heavy tail is modelled as a logarithm, unless the metric asks for the mean', async () => {
    const y = ({ normal }: any) => Math.exp(5 + 1.5 * normal());
    expect(await target(y)).toMatchObject({ metric: 'r2_log', log: true });
    expect(await target(y, { metric: 'rmse' })).toMatchObject({ metric: 'rmse', log: false });
  });

  test('a few whole numbers are classes, unless the goal or metric wants an amount', async () => {
    const y = ({ int }: any) => int(4);
    expect((await target(y)).task).toBe('multiclass');
    expect((await target(y, { metric: 'mae' })).task).toBe('regression');
    expect((await target(y, {}, 'How many y will there be?')).task).toBe('regression');
  });

  test('the class to find says yes, or is the rarer', async () => {
    expect((await target(({ int }) => (int(4) ? 'Yes' : 'No'))).labels).toEqual(['No', 'Yes']);
    expect((await target(({ int }) => (int(4) ? 'stay' : 'go'))).labels).toEqual(['stay', 'go']);
  });
});

describe('bad input', () => {
  const withTarget = (rows: number, y: (at: number) => any) =>
    csv(rows, ({ normal }, at) => ({ x: normal(), y: y(at) }));

  test.each<[string, string, Hints, RegExp]>([
    ['an unknown target', plain, { target: 'Sizes' }, /no column “Sizes”.*Did you mean “size”/],
    ['an unknown exclusion', plain, { exclude: ['qq'] }, /Choose one of “size”, “colour” and “y”/],
    ['the target excluded', plain, { exclude: ['y'] }, /“y” is the target/],
    ['a metric of another task', plain, { metric: 'roc_auc' }, /Choose one of: r2, mae, rmse/],
    ['text as the time', plain, { time: 'colour' }, /neither dates nor numbers/],
    ['too few entities', plain, { group: 'colour' }, /too few different values/],
    ['no input left', plain, { exclude: ['size', 'colour'] }, /No column is left/],
    ['one class', withTarget(50, () => 'no'), {}, /only one value, “no”/],
    ['too few rows', withTarget(12, at => at), {}, /Only 12 .*at least 30/],
    ['too few of a class', withTarget(90, at => (at < 3 ? 'a' : 'b')), {}, /10 rows of “a”/],
    ['a date as the target', withTarget(50, day), { target: 'y' }, /holds dates/]
  ])('%s', async (_, table, hints, message) => {
    const error = await plan(table, hints).catch(thrown => thrown);
    expect(error).toBeInstanceOf(MuseError);
    expect(error.message).toMatch(message);
  });

  test('several files need a model', () =>
    expect(plan(plain, {}, 'Predict y', ['table.csv', 'b.csv'])).rejects.toThrow(/needs a model/));

  test('a missing library is named, with the way to install it', async () => {
    await space.python(
      'import sys\nhidden = sys.modules.get("matplotlib")\nsys.modules["matplotlib"] = None'
    );
    try {
      await expect(plan(plain)).rejects.toThrow('%pip install matplotlib');
    } finally {
      await space.python(
        'del sys.modules["matplotlib"]\nif hidden: sys.modules["matplotlib"] = hidden'
      );
    }
  });
});
