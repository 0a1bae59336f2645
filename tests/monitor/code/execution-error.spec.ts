import { executionError } from '../../../src/monitor/rules/code/execution-error';
import { asRun, cases, LOAD, saved } from './notebook';

const FAILS = "df['b'] = df['a'] * 2 => ! KeyError: 'a'";
const PRINTS =
  "try:\n    model.fit(X, y)\nexcept Exception as e:\n    print(f'Training failed: {e}')";

cases(
  executionError,
  {
    'an error': [saved(LOAD, FAILS), "'b'"],
    'an error that later cells ran past': [
      saved(LOAD, FAILS, "df['c'] = 1", 'df.head() => rows'),
      "'b'"
    ],
    'errors with one cause': [
      saved(
        `${LOAD} => ! FileNotFoundError: x`,
        'X = df.dropna() => ! NameError: df',
        'X.head() => ! NameError: X'
      ),
      'read_csv'
    ],
    'an error beside text about a model’s error': [
      saved('md: We get an error of 3 minutes.', FAILS),
      "'b'"
    ],
    'a stage that was stopped': [
      asRun(saved(FAILS), { status: 'stopped' }, { stage: { status: 'running' } }),
      "'b'"
    ],
    'a kernel that died': [
      asRun(saved('[] model.fit(X, y)'), {
        executions: new Map([['cell-0', { status: 'lost', count: null } as any]])
      }),
      'fit'
    ],
    'a bare except': ['try:\n    model.fit(X, y)\nexcept:\n    pass', 'except'],
    'a column that may never be made': [
      "try:\n    df['c'] = df['a'] / df['b']\nexcept:\n    pass",
      'except'
    ],
    'skipped files': [
      'for f in files:\n    try:\n        parts.append(pd.read_csv(f))\n    except Exception:\n        continue',
      'except'
    ],
    'a missing file': [
      `try:\n    ${LOAD}except FileNotFoundError:\n    df = pd.DataFrame()`,
      'except'
    ],
    'a made-up score': [
      'try:\n    auc = roc_auc_score(y, p)\nexcept Exception as e:\n    auc = 0.85',
      'except'
    ],
    'dates that may stay text': [
      'for c in dates:\n    try:\n        df[c] = pd.to_datetime(df[c])\n    except Exception:\n        pass',
      'except'
    ],
    'a failure that is suppressed': [
      'with contextlib.suppress(Exception):\n    model.fit(X, y)',
      'suppress'
    ],
    'a failure that was only printed': [saved(`${PRINTS} => Training failed: no rows`), 'except']
  },
  {
    'a repair in a later cell': saved(LOAD, FAILS, "df['b'] = df['A'] * 2"),
    'a display that was done again': saved(
      LOAD,
      'df.hist(bin=3) => ! TypeError: bin',
      'df.hist(bins=3) => PLOT'
    ),
    'an import that was mended': saved(
      'import shap => ! ModuleNotFoundError: shap',
      '%pip install shap',
      'import shap'
    ),
    'an interrupt': saved('model.fit(X, y) => ! KeyboardInterrupt'),
    'an error shown on purpose': saved('md: This raises a KeyError:', FAILS),
    'a lesson': saved('md: A tuple cannot change.', 'pair[0] = 2 => ! TypeError: no assignment'),
    'a stage in progress': asRun(
      saved(FAILS),
      { status: 'running' },
      { stage: { status: 'running' } }
    ),
    'a missing package':
      'try:\n    import xgboost\n    model.fit(X, y)\nexcept ImportError:\n    pass',
    'one field that is no number': "try:\n    row['n'] = int(row['n'])\nexcept:\n    pass",
    'a file that may be gone already': 'with suppress(FileNotFoundError):\n    os.remove(old)',
    'a default for an AUC that is undefined':
      'def auc(y, p):\n    try:\n        return roc_auc_score(y, p)\n    except:\n        return 0.5',
    'a test for dates':
      'def is_date(s):\n    try:\n        pd.to_datetime(s)\n        return True\n    except Exception:\n        return False',
    'a test of each column':
      'for c in df:\n    try:\n        pd.to_numeric(df[c])\n        numeric.append(c)\n    except Exception:\n        pass',
    'a graphics card': "try:\n    Model(device='cuda').fit(X, y)\nexcept:\n    pass",
    'an except that raises':
      'try:\n    model.fit(X, y)\nexcept Exception:\n    clean_up()\n    raise',
    'another way': `try:\n    ${LOAD}except Exception:\n    df = pd.read_csv('orders.csv', encoding='latin1')`,
    'one way after another':
      'for e in encodings:\n    try:\n        df = pd.read_csv(p, encoding=e)\n        break\n    except Exception:\n        pass',
    'one value that is no number':
      'def number(x):\n    try:\n        return float(x)\n    except:\n        return np.nan',
    'a message that was never printed': saved(`${PRINTS} => done`),
    'made-up data, which has its own warning': `try:\n    ${LOAD}except:\n    df = pd.DataFrame({'a': [1, 2, 3]})`
  }
);
