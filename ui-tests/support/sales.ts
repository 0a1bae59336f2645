// A person's own notebook, which scores a model on made-up sales.
import fs from 'node:fs';
import { code, markdown, type Lab } from './lab';

export const SALES_CELLS = [
  markdown('## Load'),
  code('import pandas as pd\nsales = pd.read_csv("sales.csv")\nsales.describe().round(1)'),
  markdown('## Model'),
  code(`from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
a, b, c, d = train_test_split(sales[["visits", "price"]], sales["revenue"], random_state=0)
fitted = LinearRegression().fit(a, c)`),
  code(`from sklearn.metrics import r2_score
print(f"Test R²: {r2_score(d, fitted.predict(b)):.3f}")`)
];

export function writeSales(lab: Lab, cells = SALES_CELLS) {
  const rows = Array.from({ length: 400 }, (_, at) => {
    const [visits, price, noise] = [(at * 37) % 101, 5 + ((at * 13) % 17), (at * at * 7) % 211];
    return [['north', 'south'][at % 2], visits, price, 100 + 3 * visits - 4 * price + noise];
  });
  const lines = ['store,visits,price,revenue', ...rows];
  fs.writeFileSync(lab.file('sales.csv'), lines.join('\n') + '\n');
  lab.writeNotebook('sales.ipynb', { cells });
}
