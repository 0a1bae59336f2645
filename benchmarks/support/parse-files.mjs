// Reads notebooks and scripts, parses their code, and prints how many characters each one has.
import fs from 'node:fs';
import { parseBare } from './bare-parser.mjs';

function codeIn(file) {
  const text = fs.readFileSync(file, 'utf8');
  if (!file.endsWith('.ipynb')) return [text];
  const { cells, worksheets = [{ cells }] } = JSON.parse(text);
  return worksheets
    .flatMap(sheet => sheet.cells)
    .filter(cell => cell.cell_type === 'code')
    .map(cell => [cell.source ?? cell.input].flat().join(''));
}

const parsed = file => codeIn(file).reduce((sum, code) => sum + parseBare(code), 0);
console.log(JSON.stringify(process.argv.slice(2).map(parsed)));
