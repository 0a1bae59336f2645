import { percent } from '../../../agent/analyst/words';
import type { Part, Split } from '../../../dataflow/flow';
import { quote } from '../../../summary/words';
import { fact } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { Subject } from '../../subject';
import { calledName, receiverOf, sitesOf } from '../walk';
import { isPassedOver } from './picked';
import { calls, callsOf, measuredAt, measuredIn, type Spot, spotOf } from './places';
import { computedInputs, lookAhead, recipesBehind, targetOf } from './recipes';

const FORECAST = /\bforecast|\btime[- ]series\b|\btomorrow\b|\bnext (day|week|month)['’]s\b/i;
const LAG = /^(shift|rolling|ewm|expanding|pct_change)$/;
const DATES = /parse_dates|to_datetime|DatetimeIndex|date_range/;
/** A shuffled split mixes nearly all rows. A few on a shared last day are no mixing. */
const MIXED = 0.5;

/** The first model input that is computed from earlier or later rows. */
function laggedInput(subject: Subject): string | undefined {
  for (const fit of subject.flow.fits) {
    const lagged = computedInputs(fit).find(input =>
      recipesBehind(subject, fit.x.columns!, input).some(({ calls }) =>
        calls.some(call => LAG.test(calledName(call)))
      )
    );
    if (lagged) return lagged;
  }
  return undefined;
}

/** Why this is a forecast, in words, if anything says that it is. */
function forecastSign(subject: Subject): string | undefined {
  const lagged = calls(subject, LAG) ? laggedInput(subject) : undefined;
  if (lagged) return `The input ${quote(lagged)} is computed from neighbouring rows in time.`;
  if (subject.runs.some(({ state }) => state.hints.time ?? state.framing?.time)) {
    return 'The analysis is meant to be judged on the latest rows.';
  }
  // Once the rows are split, “forecast” is often just another word for “prediction”.
  const { caller } = (subject.flow.splits[0] ?? subject.flow.fits[0]!).place;
  const framed = subject.cells.findIndex(({ id }) => id === caller.cellId);
  const prose = subject.cells.slice(0, framed + 1).map(({ type, source }, index) => {
    const text = index < framed ? source : source.split('\n', caller.line).join('\n');
    return type === 'code' ? (text.match(/#.*/g)?.join('\n') ?? '') : text;
  });
  const isDated =
    subject.code.some(({ source }) => DATES.test(source)) ||
    measuredIn(subject.code, 'splits').some(({ time }) => time);
  return isDated && prose.some(text => FORECAST.test(text))
    ? 'The rows have dates, and the notebook speaks of a forecast.'
    : undefined;
}

function splitsBehind(part: Part | undefined): Split[] {
  return part ? [...splitsBehind(part.parent), ...(part.split ? [part.split] : [])] : [];
}

function shuffledSplit(subject: Subject, sign: string | undefined): Alarm[] {
  const scored = subject.flow.evaluations.filter(({ heldOut, fit }) => heldOut && !fit.baseline);
  const splits = new Set(scored.flatMap(({ rows }) => rows.parts.flatMap(splitsBehind)));
  const byHand = measuredIn(subject.code, 'splits').find(({ by }) => by === 'fit');
  for (const split of splits) {
    if (!split.random || split.grouped) continue;
    const measured =
      measuredAt(subject, split.place, 'splits')[0] ?? (split.folds ? undefined : byHand);
    const time = measured?.time;
    if (time && time.interleaved < MIXED) continue;
    // Cases that were all taken at one cut-off date have no order in time.
    if (!time && measured?.sameDates) continue;
    // A quantity in date order, with no entities that the rows are about, is a series.
    const isSeries =
      time?.ordered && measured?.target && !measured.target.classes && !measured.entity;
    const reason =
      sign ?? (isSeries ? `The rows are in order of ${quote(time.column)}.` : undefined);
    if (!reason) continue;
    const mixing = time
      ? `${percent(time.interleaved)} of the test rows are earlier by ${quote(time.column)} than the last training row`
      : 'the model learns from days that come after those it is tested on';
    const message = `Rows in time order are split at random, so ${mixing}, and the score may be better than a real forecast's.`;
    const repairs = [
      'Train on the earlier rows, and test on the latest ones.',
      'For several tests, use folds that each learn from the past only (TimeSeriesSplit).'
    ];
    const evidence = [fact(reason, split.place)];
    return [{ severity: 'medium', ...spotOf(split.place), message, evidence, repairs }];
  }
  return [];
}

const LOOKS = {
  shift: ['is taken from later rows', 'Shift by a positive number, which takes earlier rows.'],
  window: ['is a centred window, which covers later rows', 'Use a window of earlier rows only.'],
  fill: ['has its gaps filled from later rows', 'Fill gaps from earlier rows only (ffill).']
} as const;

function lookingAhead(what: string, kind: keyof typeof LOOKS, spot: Spot, fit: Spot): Alarm {
  const [fault, repair] = LOOKS[kind];
  return {
    severity: 'medium',
    ...spotOf(spot),
    message: `${what} ${fault}, so the model sees a future that a real forecast would not know.`,
    evidence: [fact(`${what} ${fault}.`, spot), fact('A model is trained with it.', fit)],
    repairs: [repair]
  };
}

function inputsThatLookAhead(subject: Subject): Alarm[] {
  const alarms = new Map<string, Alarm>();
  for (const fit of subject.flow.fits.filter(({ used, baseline }) => used && !baseline)) {
    for (const input of computedInputs(fit).filter(name => name !== targetOf(fit))) {
      if (isPassedOver(subject, fit.place.caller, input)) continue;
      for (const { calls, place } of recipesBehind(subject, fit.x.columns!, input)) {
        const kind = calls.map(lookAhead).find(kind => kind && kind !== 'fill');
        if (!kind || alarms.has(place.cellId)) continue;
        alarms.set(place.cellId, lookingAhead(`The input ${quote(input)}`, kind, place, fit.place));
      }
    }
  }
  return [...alarms.values()];
}

/** A fill whose result is kept, before a model is trained. */
function fillThatLooksAhead(subject: Subject): Alarm[] {
  const fit = subject.flow.fits.findLast(({ used, baseline }) => used && !baseline)?.place.caller;
  for (const { id, module } of fit ? subject.code : []) {
    for (const { node, parent } of sitesOf(module, 'call')) {
      if (id === fit!.cellId && node.line >= fit!.line) return [];
      if (lookAhead(node) !== 'fill') continue;
      // After a forward fill, only the rows before the first value are left to fill.
      if (/^(ffill|pad|fillna)$/.test(calledName(receiverOf(node)))) continue;
      const isInPlace = node.keywords.some(({ name }) => name === 'inplace');
      if (!isInPlace && parent?.node.kind !== 'assign') continue;
      return [lookingAhead('The data', 'fill', { cellId: id, line: node.line }, fit!)];
    }
    if (id === fit!.cellId) break;
  }
  return [];
}

function check(subject: Subject): Alarm[] {
  if (subject.flow.fits.length === 0) return [];
  const sign = forecastSign(subject);
  const looksAhead = callsOf(subject).some(({ node }) => lookAhead(node));
  return [
    ...shuffledSplit(subject, sign),
    ...(looksAhead ? inputsThatLookAhead(subject) : []),
    ...(looksAhead && sign ? fillThatLooksAhead(subject) : [])
  ];
}

const example = (options: string): string => `import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
days = pd.read_csv("sales.csv", parse_dates=["date"])
days["yesterday"] = days["sales"].shift(1, fill_value=0)
# %%
train, test = train_test_split(days${options})
model = Ridge().fit(train[["yesterday"]], train["sales"])
print(model.score(test[["yesterday"]], test["sales"]))`;

export const temporalLeakage: Rule = {
  id: 'temporal-leakage',
  title: 'The model saw the future',
  severities: ['medium'],
  sources: ['code', 'run'],
  why: 'A real forecast knows only the past. A model that learnt from later days, or was given values from them, scores better in its test than it will in use.',
  firesWhen:
    'Rows in time order are split at random for a forecast, or an input is made by a shift, a window or a fill that looks ahead.',
  quietWhen:
    'The latest rows are the test, the dates are incidental or all the same, or only the target or a picture looks ahead.',
  examples: { fires: { notebook: example('') }, quiet: { notebook: example(', shuffle=False') } },
  check
};
