import { type Known, knownIn } from '../../../summary/numbers';
import type { Cell, Output } from '../../../workspace/notebook';
import { outputText } from '../../../workspace/outputs';
import type { Module } from '../../../dataflow/ast';
import type { CodeCell, Subject } from '../../subject';
import { remembered } from '../walk';
import { NAMES_SCORE } from './claims';

function textOf(output: Output): string {
  if (output.output_type === 'error') return '';
  // A table's HTML has columns that its plain text leaves out, and a styled one has no plain text.
  const html = 'data' in output ? String(output.data['text/html'] ?? '') : '';
  if (!html.includes('<table')) return outputText([output]);
  return `${outputText([output])}\n${html.replace(/<style[^]*?<\/style>|<[^<>]*>/g, ' ')}`;
}

/** The text and the numbers that a cell's outputs show. */
export const shownBy = remembered((outputs: readonly Output[]): Known & { text: string } => {
  const text = outputs.map(textOf).join('\n');
  return { text, ...knownIn(text) };
});

/** scikit-learn's box for a model and Colab's tables have scripts too. */
const NO_PLOT = /sk-top-container|colab-df-container/;

export const hasPlot = ({ outputs }: Cell): boolean =>
  outputs.some(
    output =>
      'data' in output &&
      Object.entries(output.data).some(
        ([mime, form]) =>
          /^image|plotly|vega|bokeh|widget|javascript/.test(mime) ||
          (mime === 'text/html' &&
            /<(script|iframe|svg|img)/.test(String(form)) &&
            !NO_PLOT.test(String(form)))
      )
  );

function merged(all: readonly Known[]): Known {
  const join = (parts: readonly Float64Array[]): Float64Array => {
    const whole = new Float64Array(parts.reduce((length, part) => length + part.length, 0));
    parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
    return whole.sort();
  };
  return { plain: join(all.map(one => one.plain)), percents: join(all.map(one => one.percents)) };
}

const SCORING = /score|metric|evaluat|loss|error|acc\b|acc_|_acc|result|summary|report|\bcv|_cv/i;

const speaksOfScores = (text: string): boolean => SCORING.test(text) || NAMES_SCORE.test(text);
const codeScores = remembered(({ source }: Module) => speaksOfScores(source));
const showsScores = remembered((outputs: readonly Output[]) =>
  speaksOfScores(shownBy(outputs).text)
);

/** Whether a cell's code or its output speaks of a score. */
const isScoring = ({ module, outputs }: CodeCell): boolean =>
  codeScores(module) || showsScores(outputs);

/** An output with more numbers is a table of data, in which any two digits turn up by chance. */
const FEW = 20;

export const isGlance = ({ source }: Cell): boolean => /\.(head|tail|sample)\(/.test(source);

/** Every number that a score may be. */
export const resultsOf = remembered(({ code, runs }: Subject): Known => {
  const isShort = (cell: Cell): boolean =>
    shownBy(cell.outputs).plain.length <= FEW && !isGlance(cell);
  const cells = code.filter(cell => isShort(cell) || isScoring(cell));
  const recorded = [
    ...runs.map(({ state }) => JSON.stringify(state.metrics ?? '')),
    ...code.flatMap(({ measured }) => measured?.metrics?.map(({ value }) => value) ?? [])
  ];
  return merged([...cells.map(({ outputs }) => shownBy(outputs)), knownIn(recorded.join(' '))]);
});

const inSource = remembered(({ source }: { source: string }) => knownIn(source));

/** Every number of the outputs, and the parameters: those in the code and in the user's words. */
export const numbersOf = remembered((subject: Subject): Known => {
  const said = subject.runs.flatMap(({ state }) =>
    state.chat.filter(({ from }) => from === 'user')
  );
  const counted = subject.code.flatMap(({ measured }) => measured?.frames ?? []);
  return merged([
    resultsOf(subject),
    ...subject.code.flatMap(({ outputs, module }) => [shownBy(outputs), inSource(module)]),
    knownIn([...said.map(({ text }) => text), ...counted.map(({ after }) => after.rows)].join(' '))
  ]);
});
