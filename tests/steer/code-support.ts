// A bench over a small notebook, on which the code repairs are offered and previewed.
import fs from 'node:fs';
import path from 'node:path';
import { loadParser } from '../../src/dataflow/parser';
import { type CheckInput, Checker } from '../../src/monitor/checker';
import { CODE_REPAIRER } from '../../src/steer/code';
import { withEdits } from '../../src/steer/dependents';
import type { Repair } from '../../src/trace/steering';
import { type Approval, type Bench, Declined } from '../../src/verify/bench';
import type { Cell } from '../../src/workspace/notebook';
import { startWorkspace, type Workspace } from '../support/workspace';

const parsing = loadParser();

export async function benchOver(space: Workspace, input: CheckInput, agrees = true) {
  const parser = await parsing;
  const checker = new Checker(parser);
  const { warnings } = checker.check(input);
  const asked: string[] = [];
  const bench = {
    parser,
    signal: new AbortController().signal,
    scratchpad: space.scratchpad,
    notebook: { cells: () => input.cells },
    subject: () => checker.subjectOf(input),
    warnings: () => warnings,
    fileHash: async (name: string) => (fs.existsSync(path.join(space.dir, name)) ? 'there' : ''),
    show() {},
    async approve({ topic }: Approval) {
      asked.push(topic);
      if (!agrees) throw new Declined('Not run.');
    }
  } as unknown as Bench;
  return {
    bench,
    asked,
    warned: (rule: string) => warnings.filter(warning => warning.rule === rule),
    /** Throws unless the rule warns, so that a quiet notebook cannot pass for a refused one. */
    async repair(rule: string): Promise<Repair | undefined> {
      const warning = warnings.find(one => one.rule === rule);
      if (!warning) throw new Error(`${rule} did not warn.`);
      return (await CODE_REPAIRER.repairs(bench, { type: 'warning', key: warning.key }))[0];
    }
  };
}

export const scriptOf = (cells: readonly Cell[]) =>
  cells
    .filter(({ type }) => type === 'code')
    .map(({ source }) => source)
    .join('\n# %%\n');

export function repaired(cells: readonly Cell[], { change }: Repair) {
  if (change.type !== 'cells') throw new Error(change.type);
  return scriptOf(withEdits(cells, change.edits));
}

/** 300 homes. `fee` gives the price away, `garden` has a few gaps, and `tax` many. */
const MAKE_HOMES = `import numpy as np, pandas as pd
rng = np.random.default_rng(0)
homes = pd.DataFrame({"area": rng.uniform(50, 200, 300), "age": rng.uniform(0, 80, 300)})
homes["price"] = 3 * homes["area"] - homes["age"] + rng.normal(0, 80, 300) + 300
homes.to_csv("plain.csv", index=False)
homes.assign(fee=homes["price"] / 50)[["area", "fee", "age", "price"]].to_csv("leaky.csv", index=False)
homes.assign(garden=homes["age"].sample(280, random_state=0) ** 0.5).to_csv("gappy.csv", index=False)
homes.assign(tax=pd.Series(rng.normal(size=120))).to_csv("patchy.csv", index=False)`;

export async function startWithHomes() {
  const space = await startWorkspace();
  await space.python(MAKE_HOMES);
  return space;
}

export const IMPORTS = `import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
# %%
`;
export const SPLIT = 'X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)';
export const SCORE = 'model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))';
export const MODEL = `# %%\n${SPLIT}\n${SCORE}`;
