// Tables of notebooks that a rule must warn about, and near misses that it must leave alone.
import type { Rule } from '../../../src/monitor/rule';
import { runMeasured } from '../../support/measured';
import { warningsOf } from '../../support/rules';
import { startWorkspace, type Workspace } from '../../support/workspace';

const IMPORTS = `import joblib, numpy as np, pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, r2_score, recall_score, roc_auc_score
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score, train_test_split
from sklearn.tree import DecisionTreeClassifier
rng = np.random.default_rng(0)`;

export const notebook = (...cells: string[]) => [IMPORTS, ...cells].join('\n# %%\n');

export const SPLIT = 'X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)';

interface Cases {
  /** The notebook, the start of the line that is marked, and a part of the message. */
  fires: Record<string, [notebook: string, line: string, message: string, severity?: string]>;
  quiet: Record<string, string>;
}

function testCases(rule: Rule, cases: Cases, prepare: (notebook: string) => Promise<any>) {
  it.each(Object.entries(cases.fires))('fires on %s', async (_, expected) => {
    const [source, line, message, severity = rule.severities[0]] = expected;
    const warnings = await warningsOf(rule, await prepare(source));
    expect(
      warnings.map(one => [one.code?.slice(0, line.length), one.message, one.severity])
    ).toEqual([[line, expect.stringContaining(message), severity]]);
  });
  it.each(Object.entries(cases.quiet))('is quiet on %s', async (_, source) =>
    expect(await warningsOf(rule, await prepare(source))).toEqual([])
  );
}

export function fromCode(rule: Rule, cases: Cases) {
  describe('from the code', () => testCases(rule, cases, async source => source));
}

export function onKernel(rule: Rule, cases: Cases) {
  describe('on a kernel', () => {
    jest.setTimeout(120_000);
    let space: Workspace;
    beforeAll(async () => void (space = await startWorkspace()));
    afterAll(() => space.stop());
    testCases(rule, cases, source => runMeasured(space, source));
  });
}
