import type { Rule } from '../../../src/monitor/rule';
import { warningsOf } from '../../support/rules';

export const LOAD = `import numpy as np, pandas as pd
df = pd.read_csv("data.csv")
X = df.drop(columns="y")
y = df["y"]
# %%`;
export const SPLIT = 'X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)';
export const SCORE = 'model = Ridge().fit(X_train, y_train)\nmodel.score(X_test, y_test)';
export const FILES = `import numpy as np, pandas as pd
train = pd.read_csv("train.csv")
test = pd.read_csv("test.csv")
# %%`;

/** Each notebook must get one warning on each line that ends in `# <-`, and no other. */
export function checkCases(rule: Rule, cases: Record<string, string>) {
  test.each(Object.entries(cases))('%s', async (_, notebook) => {
    const marked = notebook.split('\n').filter(line => line.endsWith('# <-'));
    const warnings = await warningsOf(rule, notebook);
    expect(warnings.map(({ code }) => code)).toEqual(marked.map(line => line.trim()));
  });
}
