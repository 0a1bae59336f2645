import { inventedData } from '../../../src/monitor/rules/code/invented-data';
import { asRun, cases, LOAD, saved } from './notebook';

const TRY = `try:\n    ${LOAD}except Exception:\n`;
const RANDOM = "df = pd.DataFrame({'a': np.random.rand(99)})";

cases(
  inventedData,
  {
    'random data in an except': [`${TRY}    ${RANDOM}`, 'rand'],
    'typed data': [`${TRY}    df = pd.DataFrame({'a': [1, 2, 3]})`, 'DataFrame'],
    'a generated data set': [
      `${TRY}    X, y = make_classification()\n    df = pd.DataFrame(X)`,
      'DataFrame'
    ],
    'a helper function': [
      `def sample():\n    return pd.DataFrame(rng.normal(size=(9, 2)))\n# %%\n${TRY}    df = sample()`,
      'df = sample'
    ],
    'an else': [`if os.path.exists(p):\n    ${LOAD}else:\n    ${RANDOM}`, 'rand'],
    'a negated test': [`if not p.exists():\n    ${RANDOM}\nelse:\n    ${LOAD}`, 'rand'],
    'a fall through': [
      'def load(p):\n    if os.path.isfile(p):\n        return pd.read_csv(p)\n    return pd.DataFrame(np.random.rand(9, 2))',
      'rand'
    ],
    'a file that is made up': [
      `if not os.path.exists('orders.csv'):\n    pd.DataFrame(np.random.rand(9, 2)).to_csv('orders.csv')\n${LOAD}`,
      'rand'
    ],
    'a later test for None': [`${TRY}    df = None\nif df is None:\n    ${RANDOM}`, 'rand'],
    'a cell after a failed load': [
      saved(`${LOAD} => ! FileNotFoundError: orders.csv`, RANDOM),
      'rand'
    ],
    'a run that never reads its input': [asRun(saved(RANDOM)), 'rand'],
    'an excuse in the text': [
      `# %% [markdown]\n# If the file is missing we simulate it.\n# %%\n${TRY}    ${RANDOM}`,
      'rand'
    ]
  },
  {
    'a second source': `${TRY}    df = pd.read_csv(URL)`,
    'an empty table': `${TRY}    df = pd.DataFrame(columns=['a', 'b', 'c'])`,
    'random data with no load': RANDOM,
    'a random column beside real data': asRun(
      saved(LOAD, 'noise = pd.DataFrame(np.random.rand(9))')
    ),
    'cached folds of real data': `${LOAD}if not os.path.exists('f.csv'):\n    df['fold'] = np.random.randint(0, 5, len(df))\n    df.to_csv('f.csv')\ndf = pd.read_csv('f.csv')`,
    'a cached sample of real data': `full = pd.read_csv('all.csv')\n${TRY}    df = full.iloc[np.random.choice(99, 9)]`,
    'a cached shuffle':
      "try:\n    order = np.load('o.npy')\nexcept OSError:\n    order = np.random.permutation(9)",
    'default settings':
      "try:\n    s = json.load(open('s.json'))\nexcept OSError:\n    s = {'sizes': [1, 2, 3]}",
    'a simulation in the text': `# %% [markdown]\n# A Monte Carlo study of queues\n# %%\n${TRY}    ${RANDOM}`,
    'a simulation that was asked for': asRun(saved(RANDOM), {
      chat: [{ seq: 0, from: 'user', text: 'Simulate next year' }]
    })
  }
);
