import type { CellFacts } from '../dataflow/facts';
import { argument } from '../dataflow/operations';
import type { Cell } from '../workspace/notebook';
import type { Action } from './actions';
import { METRICS } from './estimators';
import { capitalise, count, quote, shorten } from './words';

/** Something that a cell's outputs show, beyond doubt. */
export interface Result {
  readonly text: string;
  /** What it is about. Results with one label cannot be told apart. */
  readonly label: string;
  /** Errors come before scores, and scores before sizes. */
  readonly rank: number;
}

const TAIL = 4000;
const NUMBER = String.raw`-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?`;
const SCORE_WORD =
  /\b(accuracy|precision|recall|f1|auc|r2|r\^2|r.squared|rmse|mse|mae|mape|score|error)\b|r²/i;
const LABELLED = new RegExp(
  String.raw`^(\p{L}[^:=]{1,70}?)(?: ?[:=]| is| of) ?(${NUMBER})( ?%)?\.?$`,
  'u'
);
const BARE = new RegExp(String.raw`^(?:np\.float\d+\()?(${NUMBER})\)?$`);

/** Four significant digits, unless that would make a score look perfect. */
function rounded(number: string): string {
  if (!/^-?\d+\.\d{5,}$/.test(number)) return number;
  const value = Number(number);
  const short = Math.abs(value) >= 1000 ? value.toFixed(0) : value.toPrecision(4);
  return /^(1\.000|100\.0)$/.test(short) ? number : short;
}

function score(label: string, number: string, unit = ''): Result {
  const name = METRICS.get(label.toLowerCase()) ?? label.replaceAll('_', ' ').replace(/[ ,]+$/, '');
  return { text: `${capitalise(name)}: ${rounded(number)}${unit.trim()}`, label: name, rank: 1 };
}

/** Lines such as `Accuracy: 0.81`, from the end of what a cell printed. */
function printedScores(text: string): Result[] {
  const lines = text.slice(-TAIL).split('\n');
  return lines.slice(text.length > TAIL ? 1 : 0).flatMap(line => {
    const [, label = '', number = '', unit] = LABELLED.exec(shorten(line, 200)) ?? [];
    return SCORE_WORD.test(label.replaceAll('_', ' ')) ? score(label, number, unit) : [];
  });
}

/** The value under a cell whose whole last line is a score or a table's shape. */
function shownValue(text: string, cell: Cell, facts: CellFacts): Result[] {
  const last = facts.operations.findLast(({ kind }) => kind !== 'show');
  if (!last || !`\n${cell.source.trimEnd()}`.endsWith(`\n${last.code}`)) return [];
  const number = BARE.exec(text)?.[1];
  if (number && last.name === 'score') return [score('the model’s score', number)];
  // With `squared=False` or the like, the number is not what the function's name says.
  if (number && METRICS.has(last.name) && !argument(last, undefined, 'squared', 'normalize')) {
    return [score(last.name, number)];
  }
  const size = last.name === 'shape' && last.subject?.table && /^\((\d+), (\d+)\)$/.exec(text);
  if (!size) return [];
  const label = `The table ${quote(last.code.replace(/\.shape$/, ''))}`;
  const [rows, columns] = [count(Number(size[1]), 'row'), count(Number(size[2]), 'column')];
  return [{ text: `${label} has ${rows} and ${columns}`, label, rank: 2 }];
}

function failure(name: string, message: string): Result {
  const text =
    name === 'KeyboardInterrupt'
      ? 'A cell was interrupted before it finished'
      : `A cell stopped with an error: ${shorten(message ? `${name}: ${message}` : name, 160)}`;
  return { text, label: text, rank: 0 };
}

export function resultsOf(cell: Cell, facts: CellFacts, actions: readonly Action[]): Result[] {
  const scores = actions.some(({ activity }) => activity === 'evaluate' || activity === 'model');
  return cell.outputs.flatMap(output => {
    switch (output.output_type) {
      case 'error':
        return failure(output.ename, output.evalue);
      case 'stream':
        return scores && output.name === 'stdout' ? printedScores(output.text) : [];
      case 'execute_result':
        return shownValue(String(output.data['text/plain']), cell, facts);
      default:
        return [];
    }
  });
}
