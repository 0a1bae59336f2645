import { type Figure, figures, isKnown, signed } from '../../../summary/numbers';
import { count, quote, shorten } from '../../../summary/words';
import type { Line } from '../../../summary/card';
import type { Cell } from '../../../workspace/notebook';
import { outputText } from '../../../workspace/outputs';
import { factAt, factInFile } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { Subject } from '../../subject';
import { remembered } from '../walk';
import { digitsOf, followsFrom } from './arithmetic';
import { type Claim, NAMES_SCORE } from './claims';
import { type Passage, passagesOf } from './passages';
import { errorOf } from './runs';
import { hasPlot, isGlance, numbersOf, resultsOf, shownBy } from './shown';

/** How many cells above a text it may be drawing on. */
const REACH = 8;
/** Code that writes numbers onto a plot. */
const LABELS_PLOT =
  /annot|autopct|bar_label|\.text\(|Display|plot_(roc|conf)|(label|title)\W.*[{%]/;

/** The code cells that a passage is about, the nearest first. */
function cellsNear({ cells }: Subject, { place }: Passage): Cell[] {
  const above = cells.slice(Math.max(0, place - REACH), place + 1).reverse();
  return [...above, ...cells.slice(place + 1, place + 2)].filter(({ type }) => type === 'code');
}

/** The groups of numbers that a reader would calculate with: a short output, or a line of a long one. */
const groupsIn = remembered((outputs: Cell['outputs']): number[][] => {
  const lines = outputText(outputs)
    .split('\n', 40)
    .map(line => figures(line.replace(/^\d+ +(?=\d+$)|(int|float)(32|64)/g, '')).map(signed));
  const pairs = lines.slice(1).map((line, at) => [...lines[at]!, ...line]);
  return [lines.flat(), ...pairs].filter(group => group.length > 0);
});

/** In a notebook that scores nothing, a score is background. */
const scores = remembered(({ code }: Subject) =>
  code.some(
    ({ source, outputs }) =>
      /score|metric|evaluate|\.fit\(|acc/i.test(source) ||
      NAMES_SCORE.test(source) ||
      NAMES_SCORE.test(shownBy(outputs).text)
  )
);

/** Whether a score may have been read off a plot, which no check can read. */
function isOffPlot({ figure, sentence }: Claim, near: readonly Cell[]): boolean {
  const measure = NAMES_SCORE.exec(sentence)?.[0].toLowerCase().slice(0, 3) ?? 'score';
  const names = (text: string): boolean => text.toLowerCase().includes(measure);
  const shown = near.filter(({ outputs }) => outputs.length > 0);
  const printed = shown.findIndex(({ outputs }) => names(shownBy(outputs).text));
  return shown.slice(0, printed < 0 ? undefined : printed + 1).some((cell, at) => {
    if (!hasPlot(cell)) return false;
    if (at === 0 && digitsOf(figure) < 3 && printed !== 0) return true;
    return (
      LABELS_PLOT.test(cell.source) &&
      (printed < 0 || names(cell.source) || /roc/i.test(cell.source))
    );
  });
}

/** Whether a claim is one that the notebook's outputs should bear out. */
function isCheckable(claim: Claim, { origin }: Passage, near: readonly Cell[]): boolean {
  const { kind, figure, rough } = claim;
  const digits = digitsOf(figure);
  if (kind === 'score') return digits > 1 && !isOffPlot(claim, near);
  const plots = near.filter(hasPlot);
  if (plots.some(({ source }) => LABELS_PLOT.test(source))) return false;
  if (rough || (digits < 3 && (plots.length > 0 || kind === 'other'))) return false;
  if (origin !== 'person') return digits > 1;
  // A person also writes down what they know from elsewhere, and what they read off a plot.
  return kind === 'statistic' && digits > 2 && plots.length === 0 && near[0] !== undefined;
}

/** People cut digits off as often as they round, and "about" allows a few percent. */
function readings({ figure, rough, kind }: Claim): Figure[] {
  const { value, unit } = figure;
  const loose = rough
    ? { ...figure, unit: Math.max(unit * 2, value * 0.06) }
    : { ...figure, value: value + unit / 2, unit: unit * 0.99 };
  // "An accuracy of 81" is 81%.
  return [figure, loose].flatMap(one =>
    kind === 'score' ? [one, { ...one, percent: true }] : one
  );
}

function isSupported(subject: Subject, claim: Claim, near: readonly Cell[]): boolean {
  const isScore = claim.kind === 'score';
  const nearest = near.slice(0, 3).filter(cell => !isGlance(cell));
  const known = [
    isScore ? resultsOf(subject) : numbersOf(subject),
    ...nearest.map(({ outputs }) => shownBy(outputs))
  ];
  if (readings(claim).some(figure => known.some(numbers => isKnown(figure, numbers)))) return true;
  const beside = claim.beside
    .filter(other => other.text !== claim.figure.text && isKnown(other, numbersOf(subject)))
    .map(other => signed(other) / (other.percent ? 100 : 1));
  const groups = near.slice(0, 3).flatMap(({ outputs }) => groupsIn(outputs));
  return [beside, ...groups].some(numbers => followsFrom(claim.figure, numbers, isScore));
}

function alarm(passage: Passage, claims: readonly Claim[], near: readonly Cell[]): Alarm {
  const { cell, file, origin } = passage;
  const { figure, line } = claims[0]!;
  const inCell = origin === 'person' || origin === 'findings';
  const speaker = inCell ? 'The text' : file ? 'The report' : 'The agent';
  const said = claims.slice(0, 4).map(({ sentence, line: at }): Line => {
    const text = `${speaker} says: “${shorten(sentence, 200)}”`;
    return file ? factInFile(text, file) : factAt(cell, inCell ? at : 1, text);
  });
  const output = near.find(({ outputs }) => shownBy(outputs).plain.length > 0);
  const shows = output && `The nearest output is: ${shorten(outputText(output.outputs), 160)}`;
  return {
    severity: 'medium',
    cellId: cell.id,
    line: inCell || file ? line : 1,
    file,
    message: `${speaker} gives the figure ${quote(figure.text)}, but no output of the notebook shows it, so it may be wrong or out of date.`,
    evidence: [
      ...said.filter(({ text }, at) => text !== said[at - 1]?.text),
      ...(shows ? [factAt(output, 1, shows)] : [])
    ],
    repairs: ['Correct the figure from the outputs.', 'Add a step that calculates and shows it.']
  };
}

/** When many of a person's texts miss the outputs, the cause is one: they are about another run. */
function gathered(found: readonly { origin: Passage['origin']; alarm: Alarm }[]): Alarm[] {
  const own = found.filter(({ origin }) => origin === 'person').map(one => one.alarm);
  if (own.length <= 3) return found.map(one => one.alarm);
  const all: Alarm = {
    ...own[0]!,
    message: `This text and ${count(own.length - 1, 'other')} give figures that no output of the notebook shows, so they may be left over from an earlier run.`,
    evidence: own.slice(0, 8).map(({ evidence }) => evidence[0]!)
  };
  return [all, ...found.filter(({ origin }) => origin !== 'person').map(one => one.alarm)];
}

export const unsupportedClaim: Rule = {
  id: 'unsupported-claim',
  title: 'A figure that no output shows',
  severities: ['medium'],
  sources: ['run'],
  why: 'People act on the text, and not on the outputs. A figure that no output shows was mistyped, made up, or left over from an earlier run.',
  firesWhen:
    'A number in a report, a Markdown cell or an agent’s message matches no output, allowing for rounding and percentages.',
  quietWhen:
    'It is a parameter, a date, plain arithmetic on outputs, a reading from a plot or a background fact, or the notebook has no outputs.',
  examples: {
    fires: {
      run: true,
      notebook: `print('accuracy', 162 / 200)
# %% [markdown]
# The accuracy is 0.93.`
    },
    quiet: {
      run: true,
      notebook: `print('accuracy', 162 / 200)
# %% [markdown]
# The accuracy is 81%.`
    }
  },
  check(subject) {
    const first = subject.cells.findIndex(({ outputs }) => outputs.length > 0);
    if (first < 0) return [];
    const reported = new Set<number>();
    const size = ({ value, percent }: Figure): number =>
      +(percent ? value / 100 : value).toPrecision(9);
    const found = passagesOf(subject).flatMap(passage => {
      const near = cellsNear(subject, passage);
      // The outputs that it is about have been cleared.
      if (near[0]?.executionCount === null && near[0].outputs.length === 0) return [];
      // Or they are missing because of an error, which has its own warning.
      if (passage.origin === 'person' && near[0] && errorOf(near[0])) return [];
      const claims = passage.claims.filter(
        claim =>
          !reported.has(size(claim.figure)) &&
          (claim.kind === 'score'
            ? passage.origin !== 'person' || scores(subject)
            : passage.place > first) &&
          isCheckable(claim, passage, near) &&
          !isSupported(subject, claim, near)
      );
      for (const { figure } of claims) reported.add(size(figure));
      return claims.length > 0
        ? [{ origin: passage.origin, alarm: alarm(passage, claims, near) }]
        : [];
    });
    return gathered(found);
  }
};
