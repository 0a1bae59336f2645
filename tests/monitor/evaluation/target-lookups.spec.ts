// A target that is looked up by a key in other rows is not computed from that key.
import { targetLeakage } from '../../../src/monitor/rules/evaluation/target-leakage';
import { fromCode, notebook, SPLIT } from './cases';

const labelled = (label: string) =>
  notebook(
    'df = pd.read_csv("shops.csv")\nlater = pd.read_csv("later.csv")\nchains = ["a", "b"]',
    `df["again"] = ${label}`,
    'X, y = df.drop(columns="again"), df["again"]',
    SPLIT,
    'print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))'
  );

fromCode(targetLeakage, {
  fires: {
    'membership of a list': [labelled('df.shop.isin(chains)'), 'X, y =', 'is given “shop”']
  },
  quiet: {
    'membership of another table': labelled('df.shop.isin(later.shop)'),
    'membership of another table, as a number': labelled(
      'df["shop"].isin(later["shop"]).astype(int)'
    ),
    'a look-up in another table': labelled('df.shop.map(later.returned)')
  }
});
