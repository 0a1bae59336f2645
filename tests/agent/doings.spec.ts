import { doingsOf } from '../../src/agent/approval/doings';
import { interpret } from '../../src/dataflow/interpreter';
import { loadParser } from '../../src/dataflow/parser';

const IMPORTS = 'import os, pathlib, requests, shutil, subprocess as sp, sys\n';

// This code is only parsed.
it.each<[string, ...string[][]]>([
  ['x = !ls data', ['process', 'ls data']],
  ['pip install x', ['process', 'pip install x']],
  ['%conda install -y x', ['process', 'conda install -y x']],
  ['%rm old.csv', ['process', 'rm old.csv']],
  ['%%writefile -a "my notes.txt"\nhello', ['write', 'my notes.txt']],
  ['%%capture\n!ls', ['process', 'ls']],
  ['%%script bash\nls', ['process', 'bash\nls']],
  ['%env', ['secret', '']],
  ['%env A=1'],
  ['%matplotlib inline\n%load_ext autoreload'],
  ['sp.run([sys.executable, "-m", "pip", "install", x])', ['process', 'python -m pip install …']],
  ['def go(url):\n  requests.get(url)\ngo("http://a.example")', ['network', 'http://a.example']],
  ['def never():\n  os.system("ls")'],
  ['from sklearn.datasets import fetch_openml as get\nget("iris")', ['network', '']],
  ['from distributed import Client\nClient(n_workers=2)', ['network', '127.0.0.1']],
  ['import dask.distributed as d\nd.Client("big.example:8786")', ['network', 'big.example']],
  ['from distributed import Client\nClient(scheduler_file="s.json")', ['network', '']],
  [
    'from distributed import Client, LocalCluster\nc = LocalCluster()\nClient(c)',
    ['network', '127.0.0.1'],
    ['network', '127.0.0.1']
  ],
  ['os.rename("a", "b")', ['delete', 'a'], ['write', 'b']],
  ['(pathlib.Path("a") / "b").unlink()', ['delete', 'a/b']],
  ['shutil.rmtree(worked_out())'],
  ['key = os.environ["A_TOKEN"]', ['secret', 'A_TOKEN']],
  ['os.environ["A_TOKEN"] = "x"'],
  ['# !rm x\nprint("os.system(\'ls\')", """\n!ls""")'],
  ['requests = {}\nrequests.get("a")\n"a".replace("a", "b")\nnames.remove("a")']
])('reads %j', async (code, ...doings) => {
  const module = (await loadParser()).parse(code.startsWith('%%') ? code : IMPORTS + code);
  expect(doingsOf({ module, facts: interpret(module, new Map()) })).toEqual(doings);
});
