import { loadParser } from '../../src/dataflow/parser';
import { Checker } from '../../src/monitor/checker';
import { lastingOf } from '../../src/steer/lasting';
import { rebased } from '../../src/trace/revisions';

// This code is only parsed.
it.each<[string, ...string[]]>([
  ['df.to_csv("log.csv", mode="a")', 'adds to “log.csv”'],
  ['open("log.txt", "a").write("x")', 'adds to “log.txt”'],
  ['Path("log.txt").open("a")', 'adds to “log.txt”'],
  ['df.to_csv("out.csv")', 'writes over “out.csv”'],
  ['df.to_csv("raw.csv")', 'writes over “raw.csv”, which the notebook reads'],
  ['requests.post(url, json=row)', 'sends something over the network'],
  ['df.to_sql("orders", engine)', 'changes a database'],
  ['cursor.execute("INSERT INTO a VALUES (1)")', 'changes a database'],
  ['os.remove("old.csv")', 'deletes or moves “old.csv”'],
  ['!python send.py', 'starts another program'],
  ['!ls >> seen.txt', 'starts another program'],
  ['!ls data\n%pip install seaborn'],
  ['requests.get(url)\ncursor.execute("SELECT 1")\nprint(df.to_csv(), open("a.txt").read())']
])('what lasts of %j', async (source, ...expected) => {
  const first = `import os, requests, pandas as pd
from pathlib import Path
df = pd.read_csv("raw.csv")`;
  const cells = [first, source].map(
    (text, at) =>
      ({ id: `${at}`, type: 'code', source: text, outputs: [], executionCount: 1 }) as const
  );
  const subject = new Checker(await loadParser()).subjectOf({ cells });
  expect(lastingOf(subject, subject.code[1]).map(({ does }) => does)).toEqual(expected);
});

it('a change of decisions keeps those made since it was offered', () => {
  expect(
    rebased(
      { exclude: ['a', 'b'] },
      { exclude: ['b', 'c'], missing: 'mean' },
      { exclude: ['a', 'b', 'd'], outliers: 'keep' }
    )
  ).toEqual({ exclude: ['b', 'd', 'c'], missing: 'mean', outliers: 'keep' });
});
