import { type Figure, figures } from '../../summary/numbers';
import { plain } from '../../summary/notes';
import type { Output } from '../../workspace/notebook';
import { outputText } from '../../workspace/outputs';
import { type Claim, marked, type Reading, rowsIn } from './claim';
import { measuresIn } from './measures';
import { familiesIn } from './models';
import { claimsOfRow, saidBy } from './tables';

const MOST_LINES = 2000;
const TIMING =
  /\b(?:cpu times|wall time|elapsed|seconds|it\/s)\b|^(?:name|length|dtype): |^<Figure /i;

/** The heading above a number in a printed table, whose columns are set flush right. */
function headingOver(
  header: string,
  from: number,
  to: number,
  isFirst: boolean
): string | undefined {
  if (!/\S/.test(header[to - 1] ?? '') || /\S/.test(header[to] ?? '')) return undefined;
  const text = header.slice(isFirst ? 0 : from, to).trim();
  return text.split(/\s{2,}/).at(-1);
}

function claimsOfLine(text: string, line: number, titles: readonly string[]): Claim[] {
  // In a program's output, "5 m" and "3 points" scale nothing.
  const all = figures(text.replace(/(?<=\d) (?=\p{L})/gu, '\t')).filter(
    // In "F1 at 0.3: 0.62" the first number is part of the label.
    ({ index, text: own }) => !/^\)?: /.test(text.slice(index + own.length))
  );
  const end = ({ index, text: own }: Figure): number => index + own.length;
  const header = titles.find(
    title => all.length > 0 && /^\s/.test(title) && headingOver(title, 0, end(all.at(-1)!), true)
  );
  const heading = titles.find(title => title !== header) ?? '';
  const columns = all.map((figure, at) =>
    header && /\s/.test(text[figure.index - 1] ?? '')
      ? headingOver(header, all[at - 1] ? end(all[at - 1]!) : 0, end(figure), at === 0)
      : undefined
  );
  const first = all[columns.findIndex(Boolean)];
  const opening = text.slice(0, all[0]?.index);
  let from = 0;
  return all.flatMap((figure, at): Claim[] => {
    const around = marked(text, figure);
    const place = { figure, around, line, offset: figure.index };
    if (first) {
      if (figure.index < first.index) return [];
      const row = text.slice(0, first.index).trim();
      const column = columns[at] ?? '';
      // A classification report sets its accuracy under "f1-score".
      const labels = row === 'accuracy' && column !== 'support' ? [row] : [column, row];
      const said = saidBy(labels, around, heading);
      const isOfFolds = !said.rows && column === 'mean' && / std\b/.test(header!);
      return [{ ...said, ...(isOfFolds && { rows: 'folds' }), ...place, row, column }];
    }
    const lead = text.slice(from, figure.index);
    const tail = text.slice(end(figure), all[at + 1]?.index);
    // "0.85 test AUC" has its label behind it.
    const isBehind = !/\p{L}/u.test(opening) && /^ \p{L}/u.test(tail);
    const isLast = at === all.length - 1 && measuresIn(tail).length === 0;
    const own = isBehind ? tail : lead + (isLast ? tail : '');
    from = end(figure);
    if (/^ (?:interval|ci\b|confidence)/i.test(tail)) return [];
    const bound = /(?:interval|\bci)\W*$/i.test(lead)
      ? 0
      : /(?:interval|\bci)\W*[\d.,]+ to #/i.test(around)
        ? 1
        : undefined;
    if (bound !== undefined) {
      return [{ ...saidBy([opening], around), kind: 'interval', end: bound, model: '', ...place }];
    }
    const counted = /^ (test|training) rows/.exec(tail)?.[1];
    if (counted) return [{ kind: 'rows', rows: rowsIn(counted), model: '', ...place }];
    // In "accuracy over 5 folds" the number is no accuracy.
    if (
      /\b(?:on|in|with|for|over|from|after|at|top)[ -]$/i.test(lead) ||
      /^ ?-?(?:rows|folds?|samples|epochs)\b/.test(tail)
    ) {
      return [{ kind: 'number', model: '', ...place }];
    }
    const near = saidBy([own], around, heading);
    const said = saidBy([own, opening], around, heading);
    // A measure at the start of the line reaches a later number only if that has no label of its own.
    const carries = near.rows !== undefined || near.spread || !/\p{L}/u.test(own);
    const row = /^(.*\S)\s{2,}\S+$/.exec(text)?.[1];
    if (row !== undefined && figure.index < row.length) return [];
    const model = familiesIn(own).length > 0 || /['"]: /.test(own) ? own : said.model;
    return [{ ...(carries || near.measure ? said : near), model, ...place, row }];
  });
}

function rowsOf(html: string): string[][] {
  return [...html.matchAll(/<tr\b[^]*?<\/tr>/g)].map(([row]) =>
    [...row.matchAll(/<t[hd]\b[^>]*>([^]*?)<\/t[hd]>/g)].map(([, cell]) =>
      plain(cell!.replace(/<[^<>]*>/g, '').replace(/[_*`\\[]/g, '\\$&'))
    )
  );
}

/** The numbers that a cell's outputs show. */
export function readOutputs(outputs: readonly Output[]): Reading {
  const lines: string[] = [];
  const claims: Claim[] = [];
  /** The latest lines that hold no value, the nearest first. */
  let titles: string[] = [];
  for (const output of outputs) {
    if (output.output_type === 'error' || ('name' in output && output.name === 'stderr')) continue;
    const [header, ...rows] =
      'data' in output ? rowsOf(String(output.data['text/html'] ?? '')) : [];
    if (header) {
      lines.push(header.join('\t'));
      for (const cells of rows.slice(0, MOST_LINES)) {
        claims.push(...claimsOfRow(cells, header, lines.push(cells.join('\t')) - 1, titles[0]));
      }
      continue;
    }
    for (const text of outputText([output]).split('\n', MOST_LINES)) {
      const line = lines.push(text) - 1;
      if (TIMING.test(text) || text.trim() === '') continue;
      const own = claimsOfLine(text.slice(0, 1000), line, titles);
      claims.push(...own);
      if (own.length === 0 || /:\s*$/.test(text)) titles = [text, ...titles.slice(0, 1)];
    }
  }
  return { lines, claims };
}

/** The scores in a run's `baseline_metrics.json`, by where they stand in it. */
export function readMetrics(text: string): Reading {
  const lines = text.split('\n');
  const claims: Claim[] = [];
  const path: string[] = [];
  let [key, end] = ['', 0];
  const metric = /"metric":\s*"(\w+)"/.exec(text)?.[1] ?? '';
  for (const [line, shown] of lines.entries()) {
    for (const { 0: token, index } of shown.matchAll(/"(?:\\.|[^"\\])*"|[{}[\]]|-?\d[\d.eE+-]*/g)) {
      if (token.startsWith('"')) key = token.slice(1, -1);
      else if ('{['.includes(token)) path.push(key);
      else if ('}]'.includes(token)) path.pop();
      else {
        const [, part, model = ''] = path;
        const measure = measuresIn(part === 'test' || part === 'dummy' ? key : metric).at(-1)?.id;
        const figure = { ...figures(token)[0]!, index };
        // A program wrote every digit, and left out the zeros at the end.
        const place = {
          measure,
          figure: { ...figure, unit: Math.min(figure.unit, /\.\d{3}/.test(token) ? 1 : 0.01) },
          around: marked(shown, figure),
          line,
          offset: index
        };
        if (!measure) continue;
        if (part === 'test' || part === 'dummy') {
          claims.push({
            kind: 'score',
            rows: 'test',
            model: part === 'dummy' ? part : '',
            ...place
          });
        } else if (part === 'interval') {
          claims.push({ kind: 'interval', rows: 'test', model: '', end: end++ ? 1 : 0, ...place });
        } else if (part === 'cv' && /^(mean|std)$/.test(key)) {
          claims.push({ kind: 'score', rows: 'folds', model, spread: key === 'std', ...place });
        }
      }
    }
  }
  return { lines, claims };
}
