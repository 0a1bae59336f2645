import { lostCategoricalSemantics } from '../../../src/monitor/rules/code/lost-categorical-semantics';
import { cases } from './notebook';

const CODES = "df['city'] = df['city'].astype('category').cat.codes\n";

cases(
  lostCategoricalSemantics,
  {
    codes: [`${CODES}df.to_csv('out.csv')`, 'to_csv'],
    factorize: ["df['city'] = pd.factorize(df['city'])[0]\ndf.to_excel('out.xlsx')", 'to_excel'],
    'an encoder in a loop': [
      "le = LabelEncoder()\nfor c in cols:\n    df[c] = le.fit_transform(df[c].astype(str))\n# %%\ndf.to_csv('out.csv')",
      'to_csv'
    ],
    'several columns': [
      "df[['a', 'b']] = OrdinalEncoder().fit_transform(df[['a', 'b']])\nout = df.copy()\nout.to_csv('out.csv')",
      'to_csv'
    ],
    'labels that are dropped': [
      "df['code'] = df['city'].cat.codes\ndf.drop(columns=['city']).to_csv('out.csv')",
      'to_csv'
    ],
    'two files': [`${CODES}df.to_csv('a.csv')\ndf.to_csv('b.csv')`, 'a.csv']
  },
  {
    'labels beside the codes': "df['code'] = df['city'].cat.codes\ndf.to_csv('out.csv')",
    'a saved encoder':
      "le = LabelEncoder()\ndf['city'] = le.fit_transform(df['city'])\njoblib.dump(le, 'le.pkl')\ndf.to_csv('out.csv')",
    'a saved mapping': `pd.Series(df['city'].cat.categories).to_csv('key.csv')\n${CODES}df.to_csv('out.csv')`,
    'a mapping in the code':
      "df['city'] = df['city'].map({'a': 0, 'b': 1, 'c': 2})\ndf.to_csv('out.csv')",
    'labels that are put back': `${CODES}df['city'] = names[df['city']]\ndf.to_csv('out.csv')`,
    'other columns': `${CODES}df[['id', 'score']].to_csv('out.csv')`,
    'another table': `${CODES}scores.to_csv('out.csv')`
  }
);
