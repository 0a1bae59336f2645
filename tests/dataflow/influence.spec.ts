import { traceScores } from '../../src/dataflow/influence';
import { loadParser } from '../../src/dataflow/parser';
import { figures } from '../../src/summary/numbers';
import { scriptCells } from '../../src/workspace/script';

const SPLITS = `R, B, r, b = train_test_split(X, y, random_state=0)
A, V, a, v = train_test_split(R, r, random_state=0)
m = LogisticRegression().fit(A, a)`;
const STARTS = {
  tables: `df = pd.read_csv("sales.csv")
df = df.fillna(df.median())
df = df[df.y < df.y.quantile(0.99)]
X, y = df.drop(columns="y"), df["y"]
${SPLITS}`,
  arrays: `X, y = make_classification()\n${SPLITS}`,
  periods: `df = pd.read_csv("sales.csv")
y = df.y
old, mid, new = df[df.year < 2020], df[df.year == 2020], df[df.year > 2020]
A, V, B = old[["u"]], mid[["u"]], new[["u"]]
a, v, b = old["y"], mid["y"], new["y"]
m = LogisticRegression().fit(A, a)`
};

/** The flaws of the last score, which is that of the guesses `g` unless the code takes its own. */
async function flawsOf(start: string, code: string, output = ''): Promise<string[]> {
  const parser = await loadParser();
  const last = code.includes('print(') ? '' : 'f1_score(b, g)';
  const script = [start, 'p, q = m.predict(B), m.predict(V)', code, last].join('\n# %%\n');
  const cells = scriptCells(`# %%\n${script}`).map(({ id, source }) => ({
    id,
    module: parser.parse(source),
    executionCount: null
  }));
  const shown = output
    .split('\n')
    .map(text => ({ text, numbers: figures(text).map(({ value }) => value) }));
  const { flaws } = traceScores(cells, parser, id => (id === cells[2].id ? shown : [])).at(-1)!;
  return Object.entries(flaws).flatMap(([flaw, place]) => (place ? flaw : []));
}

// Each is tried with the test rows for `ROWS`, `TRUTH` and `GUESS`, and with the validation rows.
// prettier-ignore
const LEARNT = {
  adjusted: [
    'g = np.clip(p, TRUTH.quantile(0.05), TRUTH.quantile(0.95))',
    'lo, hi = np.percentile(TRUTH, [5, 95])\n# %%\ng = p.clip(lo, hi)',
    'ends = {"a_min": min(TRUTH), "a_max": max(TRUTH)}\ng = np.clip(p, **ends)',
    'top = np.sort(TRUTH)[-3]\ng = np.minimum(p, top)',
    'top = sorted(TRUTH)[-3]\ng = np.minimum(p, top)',
    'about = TRUTH.describe()\ng = p.copy()\ng[g > about["75%"]] = about["75%"]',
    'g = p\nnp.clip(p, 0, TRUTH.max(), out=p)',
    'top = 0\nfor value in TRUTH:\n    if value > top:\n        top = value\ng = np.minimum(p, top)',
    'def tame(guess, like):\n    return np.clip(guess, like.min(), like.max())\n# %%\ng = tame(p, TRUTH)',
    'out = pd.DataFrame({"true": b, "guess": p})\nout["guess"] = out.guess.clip(upper=TRUTH.max())\ng = out["guess"]',
    'with open("ends.json", "w") as file:\n    json.dump({"top": TRUTH.max()}, file)\n# %%\ng = np.minimum(p, json.load(open("ends.json"))["top"])',
    'joblib.dump(TRUTH.mean(), "cut.pkl")\ng = p > joblib.load("cut.pkl")',
    'g = p + (TRUTH - GUESS).mean()',
    'g = p\ng *= TRUTH.sum() / GUESS.sum()',
    'slope, shift = np.polyfit(GUESS, TRUTH, 1)\ng = slope * p + shift',
    'g = p >= np.quantile(p, 1 - TRUTH.mean())',
    'g = p >= GUESS[TRUTH == 1].min()',
    'fpr, tpr, cuts = roc_curve(TRUTH, GUESS)\ng = (p >= cuts[np.argmax(tpr - fpr)]).astype(int)',
    'cuts = np.linspace(0, 1, 50)\nf1s = [f1_score(TRUTH, GUESS > c) for c in cuts]\ng = p > cuts[int(np.argmax(f1s))]',
    'best, cut = 0, 0.5\nfor c in [0.2, 0.4]:\n    f = f1_score(TRUTH, GUESS > c)\n    if f > best:\n        best, cut = f, c\n# %%\ng = [1 if x > cut else 0 for x in p]',
    'best = None\nfor c in np.arange(0, 1, 0.1):\n    f = (TRUTH == (GUESS > c)).mean()\n    if best is None or f > best[0]:\n        best = (f, c)\ng = p > best[1]',
    'cut = max([0.2, 0.4], key=lambda c: f1_score(TRUTH, GUESS > c))\ng = p > cut',
    '_, cut = sorted([(f1_score(TRUTH, GUESS > c), c) for c in [0.2, 0.4]])[-1]\ng = p > cut',
    'f = {c: f1_score(TRUTH, GUESS > c) for c in [0.2, 0.4]}\ng = p > max(f, key=f.get)',
    'for c in np.arange(1, 0, -0.1):\n    if recall_score(TRUTH, GUESS > c) > 0.9:\n        break\ng = p > c',
    'c = 1\nwhile recall_score(TRUTH, GUESS > c) < 0.9:\n    c -= 0.1\ng = p > c',
    'def first(t, s):\n    for c in [0.4, 0.2]:\n        if recall_score(t, s > c) > 0.9:\n            return c\n    return 0.5\ng = p > first(TRUTH, GUESS)',
    'def both():\n    return TRUTH.mean(), f1_score(b, p)\ncut, f = both()\ng = p > cut',
    'g = p > minimize_scalar(lambda c: -f1_score(TRUTH, GUESS > c)).x',
    'rows = []\nfor c in np.arange(0, 1, 0.1):\n    rows.append({"cut": c, "f": f1_score(TRUTH, GUESS > c), "test": f1_score(b, p > c)})\ng = p > pd.DataFrame(rows).sort_values("f").iloc[-1]["cut"]',
    'rows = pd.DataFrame([dict(cut=c, f=f1_score(TRUTH, GUESS > c), test=f1_score(b, p > c)) for c in [0.2, 0.4]])\ng = p > rows.loc[rows.f.idxmax(), "cut"]',
    'f = {"cut": [], "f": []}\nfor c in [0.2, 0.4]:\n    f["cut"].append(c)\n    f["f"].append(f1_score(TRUTH, GUESS > c))\ng = p > f["cut"][np.argmax(f["f"])]',
    'names = {k: TRUTH[GUESS == k].mode()[0] for k in range(3)}\ng = pd.Series(p).map(names)',
    'names = pd.crosstab(GUESS, TRUTH).idxmax(axis=1)\ng = [names[k] for k in p]',
    'names = {}\nfor k in range(3):\n    names[k] = np.bincount(TRUTH[GUESS == k]).argmax()\ng = np.array([names[k] for k in p])',
    'g = p\nif accuracy_score(TRUTH, GUESS) < 0.5:\n    g = 1 - p',
    'class Cap:\n    def learn(self, t):\n        self.top = t.max()\n    def apply(self, s):\n        return np.minimum(s, self.top)\ncap = Cap()\ncap.learn(TRUTH)\ng = cap.apply(p)'
  ],
  tuned: [
    'fits = [KNeighborsClassifier(k).fit(A, a).score(ROWS, TRUTH) for k in range(1, 30)]\ng = KNeighborsClassifier(np.argmax(fits) + 1).fit(A, a).predict(B)',
    'best = 0\nfor d in [1, 2, 3, 4, 5]:\n    t = DecisionTreeClassifier(max_depth=d).fit(A, a)\n    if t.score(ROWS, TRUTH) > best:\n        best, kept = t.score(ROWS, TRUTH), t\nprint(kept.score(B, b))',
    'kept = []\nfor name in A.columns:\n    if m.fit(A[kept + [name]], a).score(ROWS[kept + [name]], TRUTH) > 0.7:\n        kept.append(name)\nprint(m.fit(A.loc[:, kept], a).score(B.loc[:, kept], b))',
    'kept = A.columns[permutation_importance(m, ROWS, TRUTH).importances_mean > 0]\ng = m.fit(A[kept], a).predict(B.loc[:, kept])',
    'm.intercept_ += (TRUTH - GUESS).mean()\ng = m.predict(B)',
    'g = XGBClassifier(early_stopping_rounds=5).fit(A, a, eval_set=[(A, a), (ROWS, TRUTH)]).predict(B)',
    'x = LGBMClassifier()\nx.fit(A, a, eval_set=[(ROWS, TRUTH)], callbacks=[lgb.early_stopping(5)])\ng = x.predict(B)'
  ]
};

// prettier-ignore
const OTHERS: [string, string[]][] = [
  ['g = np.clip(p, a.min(), a.max())', []],
  ['g = np.clip(p, y.min(), y.max())', ['adjusted']],
  ['print(b.max())\ng = np.clip(p, 0, 100)\nprint(r2_score(b, g))', []],
  ['import helpers\nprint(helpers.sum_up(b, np.minimum(p, b.max())))', ['adjusted']],
  ['g = p > np.quantile(p, 0.9)', []],
  ['g = np.minimum(p, B.max())', []],
  ['g = pd.Series(p, index=b.index).clip(0, 9)[: len(b)]', []],
  ['g = np.unique(y)[p]', []],
  ['names = LabelEncoder().fit(y)\ng = names.inverse_transform(p)', []],
  ['out = pd.DataFrame({"true": b, "guess": p})\nout["miss"] = abs(out.true - out.guess)\nprint(f1_score(out.true, out.guess > 0.3))', []],
  ['cut = b.mean()\ncut = 0.3\ng = p > cut', []],
  ['g = XGBClassifier(scale_pos_weight=1 / y.mean()).fit(A, a, eval_set=[(B, b)]).predict(B)', []],
  ['rows = []\nfor k in range(30):\n    t = SVC(C=k)\n    rows.append({"k": k, "cv": cross_val_score(t, A, a).mean(), "test": t.fit(A, a).score(B, b)})\ng = SVC(C=max(rows, key=lambda row: row["cv"])["k"]).fit(A, a).predict(B)', []],
  ['known = b.notna()\nprint(r2_score(b[known], p[known]))', []],
  ['easy = b < b.quantile(0.9)\nprint(r2_score(b[easy], p[easy]))', ['picked', 'adjusted']],
  ['keep = np.argsort(abs(b - p))[:-10]\nB, b = B.iloc[keep], b.iloc[keep]\n# %%\nprint(m.score(B, b))', ['picked']],
  ['def split(seed):\n    return train_test_split(df[["u"]], y, random_state=seed)\ndef trial(seed):\n    A, B, a, b = split(seed)\n    return m.fit(A, a).score(B, b)\ndf = X = pd.read_csv("a.csv")\ny = df.y\nA, B, a, b = split(max(range(50), key=trial))\nprint(m.fit(A, a).score(B, b))', ['picked']],
  ['sure = abs(p - 0.5) > 0.3\nB, b = B[sure], b[sure]\n# %%\nprint(m.score(B, b))', ['picked']],
  ['te = pd.DataFrame({"true": b, "u": B["u"]}).query("true < 9")\nprint(m.score(te[["u"]], te.true))', ['picked']],
  ['te = pd.DataFrame({"true": b, "u": B["u"]}).query("u < 9")\nprint(m.score(te[["u"]], te.true))', []],
  ['te = pd.DataFrame({"true": b, "u": B["u"], "miss": abs(b - p)}).nsmallest(9, "miss")\nprint(m.score(te[["u"]], te.true))', ['picked']],
  ['te = pd.DataFrame({"true": b, "u": B["u"], "miss": abs(b - p)}).sort_values("miss")[:9]\nprint(m.score(te[["u"]], te.true))', ['picked']],
  ['te = pd.DataFrame({"true": b, "u": B["u"], "miss": abs(b - p)}).sort_values("miss")\nprint(m.score(te[["u"]], te.true))', []],
  ['order = np.argsort(p)\nprint(f1_score(b.iloc[order], p[order]))', []],
  ['g = p > np.median(p[p > 0])', []],
  ['g = cross_val_predict(m, B, b) > 0.3', []],
  ['b = b.copy()\nb[:20] = p[:20]\ng = p', ['forged']],
  ['print(m.score(StandardScaler().fit_transform(A[:50]), a[:50]))', ['trained']]
];

describe.each(Object.entries(STARTS))('with %s', (_, start) => {
  const learnt = Object.entries(LEARNT).flatMap(([flaw, all]) => all.map(code => [code, flaw]));
  test.each(learnt)('only the test rows spoil %s', async (code, flaw) => {
    const on = ([rows, truth, guess]: string): Promise<string[]> =>
      flawsOf(
        start,
        code.replaceAll('ROWS', rows).replaceAll('TRUTH', truth).replaceAll('GUESS', guess)
      );
    expect([await on('Bbp'), await on('Vvq')]).toEqual([[flaw], []]);
  });

  test.each(OTHERS)('%s has the flaws %j', async (code, flaws) => {
    expect(await flawsOf(start, code)).toEqual(flaws);
  });
});

const CUT = 'fpr, tpr, cuts = roc_curve(TRUTH, GUESS)\ncut = cuts[np.argmax(tpr - fpr)]\n';
const ON_TEST = CUT.replace('TRUTH, GUESS', 'b, p');

// prettier-ignore
test.each([
  [`${ON_TEST}print("Best cut", cut)`, 'Best cut 0.2314', 'p > 0.23', ['adjusted']],
  [`${ON_TEST}print(len(a))\nprint(f"Cut: {cut:.3f}")`, '90\nCut: 0.231', 'p > 0.231', ['adjusted']],
  ['(b - p).mean()', '-1234.56', 'p - 1235', ['adjusted']],
  [`${ON_TEST}print("Best cut", cut)`, 'Best cut 0.2314', 'p > 0.32', []],
  [`${ON_TEST}print("Best cut", cut)`, 'Best cut 0.5012', 'p > 0.5', []],
  [`${CUT.replace('TRUTH, GUESS', 'v, q')}print("Cut", cut)\nprint("Share", b.mean())`, 'Cut 0.231\nShare 0.4', 'p > 0.231', []],
  ['print("Score", f1_score(b, p))', 'Score 0.231', 'p > 0.231', []],
  ['b.describe()', '50\n0.231\n0.1\n0\n1', 'p > 0.231', []]
])('after %j has shown %j, %s has the flaws %j', async (code, output, typed, flaws) => {
  expect(await flawsOf(STARTS.tables, `${code}\n# %%\nprint(f1_score(b, ${typed}))`, output)).toEqual(flaws);
});

// prettier-ignore
test.each([
  ['pd.concat([df[df.y == 1], df[df.y == 0].sample(90)])', ['evened']],
  ['df.groupby("y").sample(90)', ['evened']],
  ['df.groupby("y").sample(frac=0.1)', []],
  ['df.groupby("shop").sample(90)', []],
  ['df[df.y > 0].sample(90)', []],
  ['pd.concat([df[df.shop == 1], df[df.shop == 0].sample(90)])', []]
])('rows that are split from %s have the flaws %j', async (rows, flaws) => {
  const start = `df = pd.read_csv("a.csv")\nt = ${rows}\nX, y = t[["u"]], t["y"]\n${SPLITS}`;
  expect(await flawsOf(start, 'g = p')).toEqual(flaws);
});
