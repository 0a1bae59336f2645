import type { CellFacts } from '../dataflow/facts';
import type { Cell } from '../workspace/notebook';
import type { Action } from './actions';
import { METRICS } from './estimators';
import { capitalise, count, shorten } from './words';

/** Something that a cell's outputs show, beyond doubt. */
export interface Result {
  readonly text: string;
  /** Errors come before scores, and scores before sizes. */
  readonly rank: number;
}

const NUMBER = String.raw`-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?`;
const SCORE_WORD =
  /\b(accuracy|precision|recall|f1|auc|r2|r\^2|r.squared|rmse|mse|mae|mape|score|error)\b|r²/i;
const LABELLED = new RegExp(
  String.raw`^(\p{L}[^:=]{1,70}?)(?: ?[:=]| is| of) ?(${NUMBER})( ?%)?\.?$`,
  'u'
);
const BARE = new RegExp(String.raw`^(?:np\.float\d+\()?(${NUMBER})\)?$`);

/** Long fractions are cut to four digits, which never turns a score into a perfect one. */
function rounded(number: string): string {
  if (!/\.\d{5,}$/.test(number)) return number;
  return /^-?\d{4}/.test(number)
    ? number.replace(/(\.\d)\d+/, '$1')
    : number.replace(/(\.0*\d{4})\d*/, '$1');
}

export function errorText(name: string, message: string): string {
  return name === 'KeyboardInterrupt'
    ? 'A cell was interrupted before it finished.'
    : `A cell stopped with an error: ${shorten(message ? `${name}: ${message}` : name, 160)}`;
}

export function resultsOf(cell: Cell, facts: CellFacts, actions: readonly Action[]): Result[] {
  const results: Result[] = [];
  const scores = actions.some(({ activity }) => activity === 'evaluate' || activity === 'model');
  const last = facts.operations.findLast(({ kind }) => kind !== 'show');
  // The value under a cell is that of its last line.
  const shown = last && !last.kept && cell.source.trimEnd().endsWith(last.code) ? last : undefined;
  const isLastLine = shown && /(^|\n)$/.test(cell.source.trimEnd().slice(0, -shown.code.length));

  for (const output of cell.outputs) {
    if (output.output_type === 'error') {
      results.push({ text: errorText(output.ename, output.evalue), rank: 0 });
    } else if (output.output_type === 'stream' && output.name === 'stdout' && scores) {
      const lines = output.text
        .slice(-4000)
        .split('\n')
        .slice(output.text.length > 4000 ? 1 : 0);
      const found = lines
        .map(line => LABELLED.exec(shorten(line, 200)))
        .filter(match => match !== null);
      const labelled = found.filter(([, label]) => SCORE_WORD.test(label!.replaceAll('_', ' ')));
      for (const [, label, number, percent = ''] of labelled) {
        // A label that a loop repeats does not say which round it is about.
        if (labelled.filter(other => other[1] === label).length > 1) continue;
        results.push({
          text: `${capitalise(label!)}: ${rounded(number!)}${percent.trim()}`,
          rank: 1
        });
      }
    } else if (output.output_type === 'execute_result' && shown && isLastLine) {
      const text = String(output.data['text/plain']);
      const size =
        shown.name === 'shape' && shown.subject?.table && /^\((\d+), (\d+)\)$/.exec(text);
      const metric = shown.name === 'score' ? 'the model’s score' : METRICS.get(shown.name);
      const score = metric && BARE.exec(text)?.[1];
      if (score) results.push({ text: `${capitalise(metric)}: ${rounded(score)}`, rank: 1 });
      if (size) {
        const [rows, columns] = [count(Number(size[1]), 'row'), count(Number(size[2]), 'column')];
        const table = shorten(shown.code.replace(/\.shape$/, ''), 40);
        results.push({ text: `The table “${table}” has ${rows} and ${columns}.`, rank: 2 });
      }
    }
  }
  return results;
}
