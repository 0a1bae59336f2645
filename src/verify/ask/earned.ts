import type { ScratchCell } from '../bench';
import type { Commission } from '../verifier';

/**
 * Picks other rows of every long table and array, in memory or read by pandas. Tables of one length
 * get the same rows, so they stay aligned, and each keeps its first and last, so that a value that
 * is looked up in a table of results stays what it was.
 */
const disturbing = (rows: string): string => `def _disturb():
    import numpy as np

    def other_rows(table):
        if type(table) is dict and len(table) < 20:
            return {key: other_rows(item) for key, item in table.items()}
        if type(table) in (list, tuple) and len(table) < 20:
            return type(table)(map(other_rows, table))
        library = type(table).__module__.partition(".")[0]
        shape = getattr(table, "shape", ()) if library in ("numpy", "pandas", "polars", "scipy") else ()
        if not shape or shape[0] < 20 or "Index" in type(table).__name__:
            return table
        if library == "numpy" and table.dtype.kind in "US":
            return table
        n = shape[0]
        rows = ${rows}
        return table.iloc[rows] if library == "pandas" else table.tocsr()[rows] if library == "scipy" else table[rows]

    for name, value in list(globals().items()):
        if not name.startswith("_"):
            globals()[name] = other_rows(value)
    import pandas
    for name in ("read_csv", "read_table", "read_excel", "read_parquet", "read_json"):
        setattr(pandas, name, lambda *a, read=getattr(pandas, name), **k: other_rows(read(*a, **k)))


_disturb()
`;

const TRIALS = [
  {
    title: 'with some rows repeated',
    rows: 'np.r_[:n, np.random.default_rng(0).integers(n, size=n // 2), n - 1]'
  },
  { title: 'with most rows left out', rows: 'np.r_[:8, n - 4 : n]' }
];

/**
 * Whether a cell's value is computed from the rows: whether it moves when they do. A constant does
 * not, nor does a score that is read from a variable, a report or a table of results.
 */
export async function followsTheRows(
  commission: Commission,
  { code }: Pick<ScratchCell, 'code'>,
  value: number
): Promise<boolean> {
  for (const { title, rows } of TRIALS) {
    const other = await commission.run({
      title: `Make sure that it reads the data: the answer should differ ${title}`,
      code: `${disturbing(rows)}\n${code}`
    });
    const moved =
      typeof other.value === 'number' && Math.abs(other.value - value) > 1e-9 * Math.abs(value);
    if (other.status === 'ok' && moved) return true;
    // Repeats leave a count of distinct values as it is, but also the best of many stored scores.
    if (other.status === 'ok' && typeof other.value === 'number' && !Number.isInteger(value)) break;
  }
  return false;
}
