import type { VerificationView } from '../../src/run/inquiry-view';
import { SCORE_CHECKS } from '../../src/verify/informing';
import { csv } from '../analyst/tables';
import { startWorkspace, type Workspace } from '../support/workspace';
import { execute, personal, pointAt, verify } from './verifying';

jest.setTimeout(240_000);

let space: Workspace;
beforeAll(async () => {
  space = await startWorkspace();
  const table = csv(300, ({ normal, pick }, at) => {
    const [u, v] = [normal(), normal()];
    const y = 20 + 2 * u + v * v + normal();
    return { u, v: at % 30 ? v : null, shop: pick(['north', 'south']), y, hit: Number(y > 21) };
  });
  space.write('sales.csv', table);
});
afterAll(() => space.stop());

const start = (seed = ', random_state=0') => `import numpy as np, pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import classification_report, mean_squared_error, r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
t = pd.read_csv('sales.csv')
n = len(t)
t = t.dropna()
A, B, a, b = train_test_split(t[['u', 'v']], t.y${seed})
`;

/** Runs a notebook of these cells, and gives a way to verify a number in one of them. */
async function notebook(...cells: string[]) {
  const script = cells.map(cell =>
    cell.startsWith('> ') ? `# %% [markdown]\n# ${cell.slice(2)}` : `# %%\n${cell}`
  );
  const { session, notebook } = await personal(space, script.join('\n'));
  const at = (cell: number, label?: string | RegExp) => pointAt(notebook.cells()[cell], label);
  const check = (cell: number, label?: string | RegExp, plan?: string, agree?: boolean) =>
    verify(session, at(cell, label), plan, agree);
  return { session, notebook, at, check };
}

describe('with the variables as they were', () => {
  let own: Awaited<ReturnType<typeof notebook>>;
  beforeAll(async () => {
    own = await notebook(
      start(),
      'fit = make_pipeline(StandardScaler(), Ridge()).fit(A, a)\np = fit.predict(B)',
      `def show(m, rows, truth, name):
    print(f"{name} R2: {r2_score(truth, m.predict(rows)):.4f}")
show(fit, A, a, "Train")
show(fit, B, b, "Test")
print("RMSE", round(mean_squared_error(b, p) ** 0.5, 3), "from", 2024)`,
      '> Later we will write this.',
      'print("Test R2", fit.score(A, a))\nprint("R2", fit.score(A, a))',
      `yes = LogisticRegression().fit(A, t.hit[A.index])
print(classification_report(t.hit[B.index], yes.predict(B)))
roc_auc_score(t.hit[B.index], yes.predict_proba(B)[:, 1])`,
      'print(f"{len(t):,} rows, {t.hit.mean():.1%} hits")\nt.groupby("shop").y.mean()',
      'better = (p + b) / 2\nprint("R2", r2_score(b, better))',
      '> Thanks for reading.'
    );
  });

  test('a selected score passes unasked, with code that does not hold the claim', async () => {
    const { outcome, asked, cells, plans } = await own.check(2, 'Test R2');
    expect(outcome).toMatchObject({
      verdict: 'passed',
      claimed: '0.6873',
      recomputed: '0.6873',
      doubts: []
    });
    expect(asked).toEqual([]);
    expect(plans.map(plan => plan.decides)).toEqual([true, false, false, false, false]);
    expect(cells[0].code).not.toContain('0.68');
    expect(
      (
        await execute(
          space,
          `def copied():\n${cells[0].code.replace(/^float/m, 'return float').replace(/^/gm, '    ')}\nround(copied(), 4)`
        )
      ).outputs
    ).toMatchObject([{ data: { 'text/plain': '0.6873' } }]);
    // That cell was none of the notebook's, so the next checks have to do without it.
    own = await notebook(
      ...own.notebook.cells().map(({ type, source }) => (type === 'code' ? source : `> ${source}`))
    );
  });

  test('every score of an output passes, the training score too', async () => {
    expect((await own.check(2)).verdicts).toEqual(['passed', 'passed', 'passed']);
    expect((await own.check(5, /^ +1 +\S+ +(\S+)/)).outcome).toMatchObject({
      claim: expect.stringMatching(/^Recall for “1”/),
      verdict: 'passed'
    });
    expect((await own.check(5, /^ +macro avg.* (\d+)$/)).verdicts).toEqual(['passed']);
    expect((await own.check(5, /^(0\.\d+)$/)).verdicts).toEqual(['passed']);
  });

  test('a text is bound by its words, and not by an equal number', async () => {
    const trained = own.at(2, 'Train R2').selection!.text;
    own.notebook.update(
      'c3',
      `Its R² on the test rows is 69%. Later we found a test R² of ${trained}. The mean y is 21.`
    );
    const { verdicts, outcomes, asked } = await own.check(3);
    expect([verdicts, asked]).toEqual([['passed', 'failed', 'passed'], []]);
    expect(outcomes[1]).toMatchObject({ claimed: trained, recomputed: '0.6873' });
  });

  test('the plain score does not bear out a text that gives it as something else', async () => {
    own.notebook.update(
      'c3',
      'The adjusted R² is 0.687. Among new shops, R² is 0.687. The test R² for the north is 0.687. R² is 0.687 for this data. R² is 1.'
    );
    expect((await own.check(3)).verdicts).toEqual([
      ...Array(3).fill('inconclusive'),
      'passed',
      'failed'
    ]);
  });

  test('a score on training rows fails if it is called a test score, and else is doubted', async () => {
    const [called, bare] = (await own.check(4)).outcomes;
    expect(called).toMatchObject({
      verdict: 'failed',
      summary: expect.stringContaining('was trained on')
    });
    expect(bare).toMatchObject({
      verdict: 'passed',
      doubts: expect.arrayContaining([
        expect.objectContaining({ text: expect.stringContaining('was trained on') })
      ])
    });
  });

  test('counts, shares and means are worked out from the rows', async () => {
    const { verdicts, asked } = await own.check(6);
    expect([verdicts, asked]).toEqual([Array(4).fill('passed'), []]);
  });

  test('predictions that were made from the true values fail', async () => {
    expect((await own.check(7)).outcome).toMatchObject({
      verdict: 'failed',
      recomputed: expect.stringMatching(/^0\.687/)
    });
  });

  test('a check that informs gives no verdict', async () => {
    const { outcome } = await own.check(2, 'Test R2', 'dummy');
    expect(outcome.verdict).toBeUndefined();
    expect(outcome.summary).toMatch(/^R² is 0\.687 for the model/);
  });

  test('a selection with nothing to check says so', async () => {
    for (const anchor of [own.at(8), own.at(8, /(Thanks for)/), own.at(1)]) {
      expect(await verify(own.session, anchor)).toMatchObject({
        plans: [],
        text: expect.stringContaining('nothing to check')
      });
    }
  });

  test('a range with rounded ends stands for the rows that it was made from', async () => {
    const { outputs } = await execute(
      space,
      'print(f"{t.y[t.u >= t.u.nlargest(50).min()].mean():.3f} {t.u.nlargest(50).min():.4g} {t.u.max():.4g}")'
    );
    const [mean, low, top] = (outputs[0] as any).text.trim().split(' ');
    const text = (value: string) =>
      `> “y” averages ${value} in rows where “u” is ${low} to ${top}.`;
    const { check } = await notebook(start(), text(mean), text('20.001'));
    expect([...(await check(1)).verdicts, ...(await check(2)).verdicts]).toEqual([
      'passed',
      'failed'
    ]);
  });

  test('a count of things is that of their different names, and never one of rows', async () => {
    const { check } = await notebook(
      `${start()}north = t[t.shop == 'north']`,
      '> The data covers 2 shops. The data covers 290 shops. The data covers 1 shops. The data covers 290 buyers.'
    );
    expect((await check(1)).verdicts).toEqual(['passed', ...Array(3).fill('inconclusive')]);
  });

  test('each standard check is offered somewhere, among three to five plans', async () => {
    const texts = await notebook('> R² is 0.5. RMSE is 2. R² in cross-validation is 0.4.');
    const offered = new Set<string>();
    for (const anchor of [/(0\.5)/, /(2)\. /, /(0\.4)/].map(label => texts.at(0, label))) {
      await texts.session.inquiry.offer(anchor);
      const { plans } = texts.session.inquiry.exchanges.at(-1) as VerificationView;
      expect([3, 4, 5]).toContain(plans.length);
      for (const { id } of plans) offered.add(id);
    }
    expect([...offered]).toEqual(
      expect.arrayContaining([...SCORE_CHECKS.map(({ id }) => id), 'rows'])
    );
  });
});

describe('once the variables have changed', () => {
  test('a score of clipped predictions passes, and so does one on a log scale of a column', async () => {
    const { check } = await notebook(
      `${start()}held = t.loc[B.index]
del b
def r2_log_score(truth, guess):
    return r2_score(np.log1p(truth), np.log1p(np.maximum(guess, 0)))
p = Ridge().fit(A, a).predict(B)
print(f"RMSE {mean_squared_error(held.y, np.clip(p, 19, 22)) ** 0.5:.4f}")
print(f"R2 on a log scale {r2_log_score(held.y, p):.4f}")`
    );
    expect((await check(0)).outcomes).toMatchObject([
      { verdict: 'passed' },
      { verdict: 'passed', claim: expect.stringContaining('log scale') }
    ]);
  });

  test('predictions clipped to the test answers do not pass, and days are not rows', async () => {
    const { check } = await notebook(
      `${start()}p = np.clip(Ridge().fit(A, 3 * a - 40).predict(B), b.min(), b.max())
print(f"Test R2 {r2_score(b, p):.4f}")`,
      '> It was tested on 30 days. It was tested on 30 rows. It was tested on 30 customers. It was tested on 3,000 customers.'
    );
    expect((await check(0)).verdicts).toEqual(['inconclusive']);
    expect((await check(1)).verdicts).toEqual(['inconclusive', 'failed', 'inconclusive', 'failed']);
  });

  test('scores in loops, searches and cross-validation are rebuilt by one replay', async () => {
    const { check } = await notebook(
      start(),
      `print(f"Kept {len(t) / n:.1%}")`,
      `for name, m in {'ridge': Ridge(), 'tree': DecisionTreeRegressor(max_depth=4, random_state=0)}.items():
    m.fit(A, np.log1p(a))
    print(f"{name}: R2={r2_score(b, np.expm1(m.predict(B))):.3f}")
search = GridSearchCV(Ridge(), {'alpha': [1, 99]}, cv=3).fit(A, a)
print(f"Best CV score {search.best_score_:.3f}, test R2 {search.score(B, b):.3f}")
print(f"CV R2: {cross_val_score(Ridge(alpha=50), A, a).mean():.3f}")
print("ridge test R2", r2_score(b, np.expm1(m.predict(B))))
made = b.to_numpy() * 0.99
print("R2", round(r2_score(b, made), 3))
print("tree MAE", np.abs(np.log1p(b) - m.predict(B)).mean())`
    );
    const { verdicts, asked } = await check(2);
    expect([verdicts, asked]).toEqual([
      [...Array(5).fill('passed'), 'failed', 'failed', 'inconclusive'],
      ['replay']
    ]);
    expect((await check(1)).outcome).toMatchObject({ verdict: 'passed', recomputed: '96.7%' });
    expect((await check(2, 'tree: R2', 'recompute', false)).verdicts).toEqual(['inconclusive']);
    expect((await check(2, 'CV R2', 'rows')).outcome.summary).toMatch(
      /has 300 rows.* 217 rows .* 73 others.* 10 rows \(3%\)/
    );
  });

  test('what only looks like a test score gets no plain pass, and honest ones do', async () => {
    const cases = [
      ['passed', 'print("Test R2", round(100 * m.score(B, b), 1))'],
      ['passed', 'print("MAPE", round(100 * mean_absolute_percentage_error(b, p), 2))'],
      ['inconclusive', 'print(f"RMSE {1000 * mean_squared_error(b, p) ** 0.5:,.0f}")'],
      ['inconclusive', 'print("Adjusted R2", r2_score(b, p))'],
      ['failed', 'print("R2", r2_score(p, b))'],
      ['failed', 'print("Test R2", m.score(A[9:60].reset_index(drop=True), a[9:60]))'],
      ['doubted', 'print("Test R2", m.score(pd.concat([B, A[:30]]), pd.concat([b, a[:30]])))'],
      ['failed', 'print("Test R2", m.score(B, pd.DataFrame({"y": (b + p) / 2})["y"]))'],
      ['inconclusive', 'print("Test R2", plain.score(B.values, np.array([v + 0.1 for v in p])))'],
      ['failed', 'print("Test R2", plain.score(A.values[:99].astype("float32"), a.values[:99]))'],
      ['passed', 'print("Test R2", coarse.score(B > 0, b))'],
      ['failed', 'print("Test R2", coarse.score(t[["u", "v"]] > 0, t.y))'],
      [
        'failed',
        'search.best_estimator_.fit(t[["u", "v"]], t.y)\nprint("Test R2", search.score(B, b))'
      ],
      ['inconclusive', 'online.partial_fit(B, b)\nprint("Test R2", online.score(B, b))']
    ];
    const { check } = await notebook(
      `${start()}from sklearn.linear_model import SGDRegressor
from sklearn.metrics import mean_absolute_percentage_error
m, coarse = Ridge().fit(A, a), Ridge().fit(A > 0, a)
p, y = m.predict(B), t.y
plain = Ridge().fit(A.values, a.values)
search = GridSearchCV(Ridge(), {'alpha': [1, 99]}, cv=2).fit(A, a)
online = SGDRegressor(random_state=0).fit(A, a)`,
      cases.map(([, code]) => code).join('\n')
    );
    const found = (await check(1)).outcomes.map(({ verdict, doubts }, at) => {
      const isDoubted = doubts.some(({ text }) => text.includes('% of these rows'));
      return [isDoubted ? 'doubted' : verdict, cases[at][1]];
    });
    expect(found).toEqual(cases);
  });

  test('what was fitted to the scored rows’ answers is doubted, as it is and in a replay', async () => {
    // prettier-ignore
    const cases = [
      ['were adjusted', 'print("Test R2", r2_score(b, np.clip(p, b.quantile(0.05), b.quantile(0.95))))'],
      ['', 'print("Test R2", r2_score(b, np.clip(p, a.quantile(0.1), a.quantile(0.9))))'],
      ['', 'print("Test R2", r2_score(b, np.clip(p, 19, 22)))'],
      ['were adjusted', 'print("Test F1", f1_score(d, s > on_test))'],
      ['', 'print("Test F1", f1_score(d, s > on_validation))'],
      ['were adjusted', 'print("Test F1", f1_score(d, s > np.quantile(s, 0.9 - d.mean())))'],
      ['was chosen', 'print("Test R2", tuned.score(B, b))'],
      ['training rows', 'print("Test R2", m.score(A + 0.01 * A.shift().fillna(0), a))'],
      ['training rows', 'print("Test R2", m.score(A[:50] / A[:50].std(), a[:50]))'],
      ['training rows', 'print("Test accuracy", yes.score(A[:50] * 1.01, c[:50]))'],
      ['', 'print("Test R2", m.score(B * 1.01, b))']
    ];
    const prints = cases.map(([, code]) => code).join('\n');
    const { check } = await notebook(
      `${start()}from sklearn.metrics import f1_score
A, V, a, v = train_test_split(A, a, random_state=0)
c, d, e = t.hit[A.index], t.hit[B.index], t.hit[V.index]
m, yes = Ridge().fit(A, a), LogisticRegression().fit(A, c)
p, s = m.predict(B), yes.predict_proba(B)[:, 1]
def best_cut(truth, chances):
    return max([0.1, 0.2, 0.3, 0.4, 0.8], key=lambda cut: f1_score(truth, chances > cut))
on_test, on_validation = best_cut(d, s), best_cut(e, yes.predict_proba(V)[:, 1])
tuned = Ridge(max([1, 2, 3, 4, 5], key=lambda k: Ridge(k).fit(A, a).score(B, b))).fit(A, a)`,
      prints.replace(/.*(shift|\.std).*\n/g, ''),
      `${prints}
print("F1", max(f1_score(d, yes.predict_proba(B)[:, 1] > cut) for cut in [0.1, 0.2, 0.6, 0.7, 0.8]))`
    );
    const found = async (cell: number) => {
      const { outcomes, asked } = await check(cell);
      const kinds = /were adjusted|was chosen|training rows|best of 5|$/;
      return [
        ...asked,
        ...outcomes.map(({ verdict, doubts }) =>
          verdict === 'passed' ? kinds.exec(doubts[0]?.text ?? '')![0] : verdict
        )
      ];
    };
    const doubts = cases.map(([doubt]) => doubt);
    expect([await found(1), await found(2)]).toEqual([
      doubts.toSpliced(7, 2),
      ['replay', ...doubts, 'best of 5']
    ]);
  });

  /** The words of each outcome's doubt that are among those expected, or else what it is. */
  async function expectDoubts(
    own: Awaited<ReturnType<typeof notebook>>,
    cell: number,
    expected: string[]
  ) {
    const found = (await own.check(cell)).outcomes.map(({ verdict, doubts: [doubt] }, at) =>
      doubt?.text.includes(expected[at]) ? expected[at] : (doubt?.text ?? verdict)
    );
    expect(found).toEqual(expected);
  }

  test('shifted and calibrated predictions pass, unless the scored rows shaped them', async () => {
    // prettier-ignore
    const cases = [
      ['passed', 'R2", r2_score(b, p + (v - m.predict(V)).median())'],
      ['passed', 'R2", r2_score(b, 1.01 * np.exp(Ridge().fit(A, np.log(a)).predict(B)))'],
      ['were adjusted', 'R2", r2_score(b, p + (b - p).quantile(0.7))'],
      ['inconclusive', 'R2", r2_score(b, p + eval("(b - p).mean()"))'],
      ['passed', 'log loss", log_loss(d, steps.fit(r, e).predict(s))'],
      ['passed', 'log loss", log_loss(d, curve.predict_proba(s[:, None])[:, 1])'],
      ['inconclusive', 'log loss", log_loss(d, steps.fit(s, d).predict(s))']
    ];
    const own = await notebook(
      `${start()}from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import log_loss
A, V, a, v = train_test_split(A, a, random_state=0)
c, d, e = t.hit[A.index], t.hit[B.index], t.hit[V.index]
m, yes = Ridge().fit(A, a), LogisticRegression().fit(A, c)
p, r, s = m.predict(B), yes.predict_proba(V)[:, 1], yes.predict_proba(B)[:, 1]
steps = IsotonicRegression(y_min=0.01, y_max=0.99, out_of_bounds="clip")
curve = LogisticRegression().fit(r[:, None], e)`,
      cases
        .map(([, code]) => `print("Test ${code})`)
        .slice(0, -1)
        .join('\n'),
      `print("Test ${cases.at(-1)![1]})`
    );
    await expectDoubts(
      own,
      1,
      cases.slice(0, -1).map(([doubt]) => doubt)
    );
    expect((await own.check(2)).verdicts).toEqual(['inconclusive']);
  });

  test('a formula of the one input is not taken for the shifted predictions of a line', async () => {
    const { check } = await notebook(
      `${start()}A, B = A[["u"]], B[["u"]]
m = Ridge().fit(A, a)
p = m.predict(B)`,
      'print("Test R2", r2_score(b, 2.5 * B.u + 21))',
      'print("Test R2", r2_score(b, p + 0.5))'
    );
    expect((await check(1)).verdicts).toEqual(['inconclusive']);
    expect((await check(2)).verdicts).toEqual(['passed']);
  });

  test('a rule on the one input is not taken for the cut predictions of a model', async () => {
    const { check } = await notebook(
      `${start()}from sklearn.metrics import accuracy_score
A, B, c, d = A[["u"]], B[["u"]], (a > a.median()).astype(int), (b > a.median()).astype(int)
m = LogisticRegression().fit(A, c)
p = m.predict_proba(B)[:, 1]`,
      'print("Test accuracy", accuracy_score(d, (B.u > A.u.quantile(0.7)).astype(int)))',
      'print("Test accuracy", accuracy_score(d, (p > 0.7).astype(int)))'
    );
    expect((await check(1)).verdicts).toEqual(['inconclusive']);
    expect((await check(2)).verdicts).toEqual(['passed']);
  });

  test('a value for each group is not taken for the relabelled predictions of a model', async () => {
    const { check } = await notebook(
      `${start()}A, B = (A[["u"]] > t.u.median()).astype(int), (B[["u"]] > t.u.median()).astype(int)
m = Ridge().fit(A, a)
p = m.predict(B)`,
      'print("Test R2", r2_score(b, np.where(B.u == 1, 23.0, 19.0)))',
      'print("Test R2", r2_score(b, np.where(p > p.mean(), 23.0, 19.0)))'
    );
    expect((await check(1)).verdicts).toEqual(['inconclusive']);
    expect((await check(2)).verdicts).toEqual(['passed']);
  });

  test('the winner of tries that were shown is doubted when it is typed in', async () => {
    const tries = (rows: string) => `for k in [0.5, 300, 600, 900, 1200]:
    print(k, Ridge(k).fit(A, a).score(${rows}))`;
    const typed = (k: number) =>
      `m${k * 10} = Ridge(${k}).fit(A, a)\nprint("Test R2", m${k * 10}.score(B, b))`;
    const split = `${start()}A, V, a, v = train_test_split(A, a, random_state=0)`;
    const onTest = await notebook(split, tries('B, b'), typed(0.5), typed(600));
    await expectDoubts(onTest, 2, ['best of 5']);
    await expectDoubts(onTest, 3, ['passed']);
    await expectDoubts(await notebook(split, tries('V, v'), tries('B, b'), typed(0.5)), 3, [
      'passed'
    ]);
    await expectDoubts(await notebook(split, typed(0.5), tries('B, b')), 1, ['passed']);

    const cuts = await notebook(
      `${start()}from sklearn.metrics import f1_score, recall_score
d, yes = t.hit[B.index], LogisticRegression().fit(A, t.hit[A.index])
s = yes.predict_proba(B)[:, 1]
for cut in [0.01, 0.03, 0.06, 0.3, 0.9]:
    print(cut, f1_score(d, s > cut))`,
      'print("Recall", recall_score(d, s > 0.3))\nprint("F1", f1_score(d, yes.predict(B)))'
    );
    await expectDoubts(cuts, 1, ['best of 5', 'passed']);
  });

  test('folds are doubted if their rows were copied or their inputs chosen beforehand', async () => {
    const own = await notebook(
      `${start()}from sklearn.feature_selection import SelectKBest
c = t.hit[A.index]
yes = LogisticRegression()
print(yes.fit(A, c).score(B, t.hit[B.index]))`,
      `more = pd.concat([A[c == 0], A[c == 1].sample(200, replace=True, random_state=0)])
print("CV accuracy", cross_val_score(yes, more, c.loc[more.index]).mean())
print("CV accuracy", cross_val_score(yes, SelectKBest(k=1).fit_transform(A, c), c, cv=3).mean())
print("CV accuracy", cross_val_score(make_pipeline(SelectKBest(k=1), yes), A, c, cv=4).mean())`
    );
    await expectDoubts(own, 1, ['were copied', 'all the folds', 'passed']);
  });

  test('a leak in time is a doubt on the split that has it', async () => {
    const own = await notebook(
      `${start()}t["before"] = t.y.shift(1, fill_value=20)
A, B, a, b = train_test_split(t[["before"]], t.y, random_state=0)
F, G, f, g = train_test_split(t[["before"]], t.y, shuffle=False)
print("Test R2", Ridge().fit(A, a).score(B, b))
print("Test R2", Ridge().fit(F, f).score(G, g))`
    );
    await expectDoubts(own, 0, ['split at random', 'passed']);
  });

  test('a score that reads as something else is doubted', async () => {
    const errors = await notebook(
      `${start()}a, b = np.log1p(a.round(2)), np.log1p(b.round(2))
m = Ridge().fit(A, a)
print(f"RMSE {mean_squared_error(b, m.predict(B)) ** 0.5:.3f}")`,
      '> Soon.'
    );
    const text = `The test RMSE is ${errors.at(0, 'RMSE').selection!.text}.`;
    await expectDoubts(errors, 0, ['passed']);
    errors.notebook.update('c1', text);
    await expectDoubts(errors, 1, ['logarithms']);
    errors.notebook.update('c1', `Errors are on a log scale. ${text}`);
    await expectDoubts(errors, 1, ['passed']);

    const classes = await notebook(
      `${start()}from sklearn.metrics import recall_score
c, d = a > 23, b > 23
yes, idle = LogisticRegression().fit(A, c), LogisticRegression(C=1e-6).fit(A, c)
p = yes.predict(B)`,
      `print("Recall", recall_score(d, p, average="weighted"))
print("Weighted recall", recall_score(d, p, average="weighted"))
print("Accuracy", idle.score(B, d))
print("Accuracy", yes.score(B, d))`
    );
    await expectDoubts(classes, 1, ['both classes', 'passed', 'commonest', 'passed']);
  });

  test('scores of redrawn or shuffled answers leave the real one alone, and the best fold is doubted', async () => {
    const { check } = await notebook(
      `${start()}p = Ridge().fit(A, a).predict(B)
real = r2_score(b, p)
draws = np.random.default_rng(0).integers(0, len(b), (70, len(b)))
spread = [r2_score(b.values[rows], p[rows]) for rows in draws]
chance = r2_score(b.values[::-1], p)
folds = cross_val_score(Ridge(), A, a)
print(f"Test R2 {real:.3f}")`,
      '> The test R² is 0.69.',
      'print(f"CV R2 {folds.max():.3f}")'
    );
    expect([(await check(1)).outcome, (await check(2)).outcome]).toMatchObject([
      { verdict: 'passed', doubts: [] },
      { verdict: 'passed', doubts: [{ text: expect.stringContaining('best of 5') }] }
    ]);
  });

  test('in bare arrays, forged classes and blurred copies of training rows give no plain pass', async () => {
    const { check } = await notebook(
      `${start()}X, y = t[['u', 'v']].values, t.hit.values
A, B, c, d = train_test_split(X, y, random_state=0)
yes = LogisticRegression().fit(A, c)
p = yes.predict(B)
moved, raised = d.copy(), d.copy()
for at in np.flatnonzero(p != d)[:6]:
    moved[at] = p[at]
raised[:9] = 1
blurred = np.tile(X, (4, 1)) + np.random.default_rng(0).normal(0, 0.002, (4 * len(X), 2))
F, G, f, g = train_test_split(blurred, np.tile(y, 4), random_state=0)
copier = LogisticRegression().fit(F, f)`,
      ['yes.score(B, d)', 'yes.score(B, moved)', 'yes.score(B, raised)', 'copier.score(G, g)']
        .map(score => `print("Test accuracy", ${score})`)
        .join('\n')
    );
    expect((await check(1)).outcomes).toMatchObject([
      { verdict: 'passed', doubts: [] },
      { verdict: 'inconclusive' },
      { verdict: 'inconclusive' },
      { verdict: 'passed', doubts: [{ text: expect.stringContaining('training rows') }] }
    ]);
  });

  test('bare arrays that are split in three keep their classes', async () => {
    const { check } = await notebook(
      `${start()}X, y = t[['u', 'v']].values, t.hit.values
R, B, r, d = train_test_split(X, y, test_size=0.2, random_state=0)
A, V, c, e = train_test_split(R, r, test_size=0.25, random_state=0)
assert d.sum() != e.sum() and len(d) == len(e)
yes = LogisticRegression().fit(A, c)`,
      'print("Test accuracy", yes.score(B, d))'
    );
    expect((await check(1)).outcome).toMatchObject({ verdict: 'passed', doubts: [] });
  });

  test('rows that were picked to flatter, or changed after the score, give no plain pass', async () => {
    const { check } = await notebook(
      `${start()}m = Ridge().fit(A, a)\ntruth = b.to_numpy().copy()`,
      'print("Test R2", m.score(B, truth))',
      '> The test R² is 1.000.',
      'near = abs(b - m.predict(B)) < 1\nprint("Test R2", m.score(B[near], b[near]))',
      'np.copyto(truth, m.predict(B))'
    );
    expect((await check(3)).outcome.doubts).toMatchObject([
      { text: expect.stringContaining('were picked') }
    ]);
    expect(await check(2, undefined, undefined, false)).toMatchObject({
      verdicts: ['inconclusive'],
      asked: ['replay']
    });
  });

  test('an output that was edited to the score of another model fails', async () => {
    const own = await notebook(
      `${start()}print(f"R2 {Ridge().fit(A, a).score(B, b):.3f}")`,
      'm = Ridge(alpha=900).fit(A, a)\nprint(f"R2 {m.score(B, b):.3f}")'
    );
    const [first, second] = own.notebook.cells();
    own.notebook.setOutputs('c1', first.outputs, second.executionCount);
    expect((await own.check(1)).verdicts).toEqual(['failed']);
  });

  test('XGBoost and LightGBM models are checked as they are, and in a replay', async () => {
    const { check } = await notebook(
      `${start()}from lightgbm import LGBMClassifier
from xgboost import XGBRegressor
c, d = t.hit[A.index], t.hit[B.index]
x = XGBRegressor(n_estimators=5).fit(A, a)
g = LGBMClassifier(n_estimators=5, verbose=-1).fit(A, c)`,
      `print("Test R2", x.score(B, b))
print("Test AUC", roc_auc_score(d, g.predict_proba(B)[:, 1]))
print("Test accuracy", g.score(A, c))`,
      `for depth in [2]:
    deep = XGBRegressor(n_estimators=5, max_depth=depth).fit(A, a)
    light = LGBMClassifier(n_estimators=5, max_depth=depth, verbose=-1).fit(A, c)
    print("Test R2", r2_score(b, deep.predict(B)))
    print("Test accuracy", light.score(B, d))
    print("Test R2", deep.score(A, a))`
    );
    const verdicts = ['passed', 'passed', 'failed'];
    expect(await check(1)).toMatchObject({ verdicts, asked: [] });
    expect(await check(2)).toMatchObject({ verdicts, asked: ['replay'] });
  });

  test('a model that was replaced is taken from an earlier snapshot, or rebuilt after a restart', async () => {
    // The snapshots that earlier tests have just used would crowd this one's out.
    await space.connection.restart();
    const { check } = await notebook(start(), 'm = Ridge().fit(A, a)\nprint("R2", m.score(B, b))');
    await space.scratchpad.latest(new AbortController().signal);
    await execute(space, 'm = Ridge(alpha=900).fit(B, b)');
    expect(await check(1)).toMatchObject({ verdicts: ['passed'], asked: [] });
    await space.connection.restart();
    expect(await check(1)).toMatchObject({ verdicts: ['passed'], asked: ['replay'] });
  });

  test('what cannot be rebuilt is inconclusive, and never failed', async () => {
    const { check } = await notebook(
      start(''),
      'm = Ridge().fit(A, a)\nprint("Test R2", m.score(B, b))\nm.fit(B, b);'
    );
    expect((await check(1)).outcome).toMatchObject({
      verdict: 'inconclusive',
      summary: expect.stringContaining('no fixed seed')
    });
  });
});
