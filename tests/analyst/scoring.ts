// Scoring a new file, on the runs that other tests have made.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PYTHON } from '../support/workspace';

/** The records of a CSV text, each as it is written. */
export const recordsOf = (text: string) => text.match(/(?:"[^"]*"|[^"\r\n])+/g)!;
export const cellsOf = (record: string) => record.match(/(?<=^|,)(?:(?:"[^"]*")+|[^",]*)/g)!;

/** The named columns of a CSV text. */
export function columnsOf(text: string, ...names: string[]) {
  const [header, ...rows] = recordsOf(text.replace(/^\ufeff/, '')).map(cellsOf);
  return rows.map(row => names.map(name => row[header.indexOf(name)]));
}

export function expectSamePredictions(found: string[][], expected: string[][]) {
  const rounded = (rows: string[][]) =>
    rows.map(row => row.map(cell => (isNaN(+cell) ? cell : (+cell).toPrecision(9))));
  expect(expected.length).toBeGreaterThan(0);
  expect(rounded(found)).toEqual(rounded(expected));
}

/** The test rows' raw lines, without the target and with the columns reversed, score as they did. */
export async function expectTestRowsScored(
  { session, notebook, table, dir, name, file }: any,
  target: string
) {
  const [header, ...rows] = recordsOf(table).map(cellsOf);
  const isInput = (_: string, at: number) => header[at] !== `"${target.replaceAll('"', '""')}"`;
  const tested = columnsOf(file('predictions.csv'), 'row').map(([row]) => rows[+row]);
  const lines = [header, ...tested].map(cells => cells.filter(isInput).reverse().join(','));
  fs.writeFileSync(path.join(dir, `${name}-new.csv`), lines.join('\n'));

  const before = notebook.serialize();
  const scored = await session.score(`${name}-new.csv`);
  expect(scored.path).toBe(`${name}.muse/scored_${name}-new.csv`);
  expectSamePredictions(
    columnsOf(file(`scored_${name}-new.csv`), 'prediction', 'probability'),
    columnsOf(file('predictions.csv'), 'y_pred', 'y_score')
  );
  expect(notebook.serialize()).toBe(before);
}

/**
 * Runs a saved notebook's first and last code cell in a new Python process that cannot import MUSE,
 * and then `script`, which prints JSON.
 */
export function scoreElsewhere(notebookFile: string, script: string) {
  const { cells } = JSON.parse(fs.readFileSync(notebookFile, 'utf8'));
  const code = cells.filter((cell: any) => cell.cell_type === 'code');
  const input = [
    'import json, sys; sys.modules["jupyterlab_muse"] = sys.modules["python_kernel_helpers"] = None',
    ...[code[0], code.at(-1)].map(cell => cell.source.join('')),
    script
  ].join('\n');
  const cwd = path.dirname(notebookFile);
  const said = execFileSync(PYTHON, ['-I', '-W', 'error', '-X', 'utf8', '-'], { input, cwd });
  return JSON.parse(said.toString().trim().split('\n').at(-1)!);
}
