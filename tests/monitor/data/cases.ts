// Tables of notebooks that a rule must flag on a given line, and near misses that it must not.
import type { CheckInput } from '../../../src/monitor/checker';
import type { Rule, Severity } from '../../../src/monitor/rule';
import { runMeasured } from '../../support/measured';
import { warningsOf } from '../../support/rules';
import { startWorkspace, type Workspace } from '../../support/workspace';

export interface Cases {
  /** The first cell of every notebook. */
  setup: string;
  /** Each has one warning, on the line that ends in `#!`. */
  fires: Record<string, [notebook: string, message: RegExp, severity?: Severity]>;
  quiet: Record<string, string>;
}

type Load = (text: string) => string | Promise<CheckInput>;

function testCases(rule: Rule, { setup, fires, quiet }: Cases, load: Load) {
  const check = async (notebook: string) =>
    warningsOf(rule, await load(`${setup}\n# %%\n${notebook}`));

  it.each(Object.entries(fires))('fires: %s', async (_, [notebook, message, severity]) => {
    expect(await check(notebook)).toMatchObject([
      {
        code: expect.stringMatching(/#!$/),
        message: expect.stringMatching(message),
        severity: severity ?? rule.severities[0]
      }
    ]);
  });

  it.each(Object.entries(quiet))('is quiet: %s', async (_, notebook) => {
    expect(await check(notebook)).toEqual([]);
  });
}

export function fromCode(rule: Rule, cases: Cases) {
  describe('from the code alone', () => testCases(rule, cases, text => text));
}

/** `more` adds tests that share the kernel. */
export function onKernel(
  rule: Rule,
  cases: Cases,
  more?: (load: (text: string) => Promise<CheckInput>) => void
) {
  describe('on a kernel', () => {
    jest.setTimeout(120_000);
    let space: Workspace;
    beforeAll(async () => void (space = await startWorkspace()));
    afterAll(() => space.stop());
    testCases(rule, cases, text => runMeasured(space, text));
    more?.(text => runMeasured(space, text));
  });
}

/** 1,000 customers. `note` is empty for 40% of them, and `age` for 1%. */
export const CUSTOMERS = `import numpy as np, pandas as pd
rng = np.random.default_rng(0)
df = pd.DataFrame({
    'months': np.arange(1000) % 100,
    'plan': rng.choice(['basic', 'plus', 'trial'], 1000, p=[0.6, 0.35, 0.05]),
    'city': rng.choice(['Oslo', 'Rome', 'Bern', 'Riga'], 1000),
    'spend': rng.lognormal(3, 1, 1000),
    'age': np.where(np.arange(1000) < 10, np.nan, rng.integers(20, 70, 1000)),
    'note': np.where(np.arange(1000) % 5 < 2, None, 'seen'),
})`;

export const LINEAR = 'from sklearn.linear_model import LinearRegression';
