import { overwritingRawData } from '../../../src/monitor/rules/code/overwriting-raw-data';
import { asRun, cases, LOAD, saved } from './notebook';

cases(
  overwritingRawData,
  {
    'the same path': [`${LOAD}# %%\ndf.dropna().to_csv('orders.csv')`, 'to_csv'],
    'another spelling': [`${LOAD}df.to_csv(path_or_buf='./data/../orders.csv')`, 'to_csv'],
    'a path built from parts': [
      "from pathlib import Path\nD = Path('data')\ndf = pd.read_excel(D / 'a.xlsx')\ndf.to_excel(f'{D}/a.xlsx')",
      'to_excel'
    ],
    'a loop over files': [
      "for f in glob.glob('*.csv'):\n    pd.read_csv(f).dropna().to_csv(f)",
      'to_csv'
    ],
    'a path that only a run knows': [
      'path = find()\ndf = pd.read_csv(path)\n# %%\ndf.to_csv(path)',
      'to_csv'
    ],
    'a helper function': [
      `def save(t, p):\n    t.to_csv(p)\n${LOAD}save(df, 'orders.csv')`,
      'save('
    ],
    open: ["text = open('a.txt').read()\nwith open('a.txt', 'w') as f:\n    f.write(text)", "'w'"],
    'a copy onto the input': [
      `import shutil\n${LOAD}df.to_csv('t.csv')\nshutil.move('t.csv', 'orders.csv')`,
      'move'
    ],
    'two writes': [
      `${LOAD}df.to_csv('orders.csv') # first\n# %%\ndf.to_csv('orders.csv')`,
      'first'
    ],
    'a load that must succeed': [
      "if os.path.exists('a.csv'):\n    df = pd.read_csv('a.csv')\nelse:\n    raise SystemExit\ndf.to_csv('a.csv')",
      'to_csv'
    ],
    'the input of a run': [asRun(saved("table.to_csv('orders.csv')")), 'to_csv']
  },
  {
    'a new name': `${LOAD}df.to_csv('orders_clean.csv')`,
    'another folder': `${LOAD}df.to_csv('out/orders.csv')`,
    'a change of folder': `${LOAD}os.chdir('out')\ndf.to_csv('orders.csv')`,
    'its own file': "df.to_csv('a.csv')\ndf = pd.read_csv('a.csv')\ndf.to_csv('a.csv')",
    'a download': `!wget https://example.org/orders.csv\n# %%\n${LOAD}df.to_csv('orders.csv')`,
    'a cache':
      "if os.path.exists('c.csv'):\n    df = pd.read_csv('c.csv')\nelse:\n    df = build()\n    df.to_csv('c.csv')",
    'a cache in a try':
      "try:\n    df = pd.read_csv('c.csv')\nexcept OSError:\n    df = build()\ndf.to_csv('c.csv')",
    'a cache in a function':
      "def get(p):\n    if os.path.exists(p):\n        return pd.read_csv(p)\n    df = build()\n    df.to_csv(p)\nget('c.csv')",
    'a cache behind a switch':
      "if REUSE:\n    df = pd.read_csv('c.csv')\nelse:\n    build().to_csv('c.csv')",
    'a path variable that moves on': 'p = find()\ndf = pd.read_csv(p)\np = other()\ndf.to_csv(p)',
    'a model that is trained further':
      "import joblib\nm = joblib.load('m.pkl')\njoblib.dump(m, 'm.pkl')",
    'a write that was refused': saved(
      `${LOAD}df.to_csv('orders.csv') => ! PermissionError: protected`
    )
  }
);
