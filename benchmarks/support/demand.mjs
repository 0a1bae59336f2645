// A seeded table in the shape of T2: 500 series of daily sales, one series after the other.
import fs from 'node:fs';
import path from 'node:path';
import { execFileSync } from 'node:child_process';

const SOURCE = `
import sys, numpy as np, pandas as pd
rng, days = np.random.default_rng(2), pd.date_range("2013-01-01", periods=int(sys.argv[2]))
keys = pd.MultiIndex.from_product([range(1, 51), range(1, 11), days], names=["item", "store", "date"])
table = keys.to_frame(index=False)[["date", "store", "item"]]
when = table["date"].dt
level = rng.uniform(15, 80, 51)[table["item"]] * rng.uniform(0.7, 1.3, 11)[table["store"]]
season = 1 - 0.25 * np.cos(2 * np.pi * when.day_of_year / 365) + 0.06 * (when.day_of_week - 3)
table["sales"] = rng.poisson(level * season * (1 + 0.08 * (when.year - 2013)))
table.to_csv(sys.argv[1], index=False)`;

/** Puts the given file in a folder, or else a generated one of so many days. Returns its name. */
export function placeDemand(python, folder, given, days) {
  const file = path.join(folder, 'demand.csv');
  if (given) fs.copyFileSync(given, file);
  else execFileSync(python, ['-c', SOURCE, file, String(days)]);
  return path.basename(file);
}
