/** Kinds of model, by the words for them and by their classes' names. */
const FAMILIES: readonly (readonly [words: string, estimator: RegExp])[] = [
  ['dummy|guess(?:ing|es)?|naive(?! bayes)|majority|baseline(?! model)|chance', /^Dummy/],
  ['random forest|forest|rf', /Forest/],
  ['extra trees', /^ExtraTrees/],
  ['xgb(?:oost)?', /^XGB/],
  ['lightgbm|lgbm?', /^LGBM/],
  ['catboost', /^CatBoost/],
  ['boost(?:ed|ing)(?: trees?)?|gbm|gbdt', /Boost|^XGB|^LGBM/],
  ['(?<!boosted |extra |boosting )(?:decision )?tree', /Tree|Forest|Boost|^XGB|^LGBM/],
  ['logistic|logit|logreg', /^Logistic/],
  ['ridge', /Ridge/],
  ['lasso', /Lasso/],
  ['elastic ?net', /^Elastic/],
  ['linear|ols', /Linear|^Logistic|Ridge|Lasso|^Elastic|^SGD|^Huber/],
  ['svm|svc|svr|support vector', /SV[CR]$/],
  ['knn|nearest neighbou?rs?', /Neighbors/],
  ['naive bayes', /NB$/],
  ['neural|network|mlp|cnn|lstm', /^MLP/],
  ['ensemble|blend|stack(?:ed|ing)|voting', /^Voting|^Stacking|Forest|Boost|^Bagging/],
  ['s?arima|prophet', /(?!)/]
];

/** Words for a model of any kind. */
export const MODEL_WORDS = `(?:${FAMILIES.map(([words]) => words).join('|')}|model|classifier|regressor)`;

const KIND = new RegExp(`^${MODEL_WORDS}(?: regression| ${MODEL_WORDS})?$`);
const GENERIC =
  /^(?:(?:the|my|best|final|chosen|fitted) )?(?:model|mdl|clf|reg|est|estimator|classifier|regressor|pipe|pipeline|baseline|test|train|score|.)$/;

/** Lower case, with the parts of `RandomForest`, `random_forest` and "boosted-tree" apart. */
const spaced = (text: string): string =>
  text
    .replace(/(?<=[a-z]{2})(?=[A-Z][a-z])/g, ' ')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()
    .toLowerCase();

interface Named {
  readonly estimator: string;
  readonly names: readonly string[];
}

export const isDummy = ({ estimator }: Named): boolean => estimator.startsWith('Dummy');

/** The kinds of model that these words name. */
export function familiesIn(words: string): RegExp[] {
  const text = spaced(words);
  return FAMILIES.filter(([pattern]) => new RegExp(`\\b(?:${pattern})\\b`).test(text)).map(
    ([, estimator]) => estimator
  );
}

export const namesDummy = (words: string): boolean => familiesIn(words).includes(FAMILIES[0]![1]);

/** Those that the words name, by a variable, a key or a kind. Undefined if they name no model. */
export function modelsNamed<T extends Named>(words: string, among: readonly T[]): T[] | undefined {
  const text = ` ${spaced(words)} `;
  const fit = ({ names, estimator }: T): number => {
    const said = [...names, estimator].map(spaced).filter(name => text.includes(` ${name} `));
    return Math.max(0, ...said.filter(name => !GENERIC.test(name)).map(name => name.length));
  };
  const best = Math.max(0, ...among.map(fit));
  if (best > 0) {
    const named = among.filter(one => fit(one) === best);
    // A variable called `random_forest` has no more claim to those words than a second forest has.
    const isKind = named.some(({ names }) =>
      names.map(spaced).some(name => name.length === best && KIND.test(name))
    );
    return among.filter(
      one =>
        named.includes(one) ||
        (isKind && named.some(({ estimator }) => estimator === one.estimator))
    );
  }
  const families = namesDummy(words) ? [FAMILIES[0]![1]] : familiesIn(words);
  if (families.length === 0) return undefined;
  return among.filter(({ estimator }) => families.every(family => family.test(estimator)));
}
