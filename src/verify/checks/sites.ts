import { argumentOf, calledName, type NodeOf, receiverOf } from '../../monitor/rules/walk';
import { METRIC_FUNCTIONS } from '../claims/measures';
import { type Happening, part, type Story, type Term, textOf, type Version } from './story';
import {
  ingredients,
  isCurrent,
  isPrediction,
  outsideFunctions,
  resolved,
  versionOf,
  write
} from './terms';

/** A score's code, in terms of variables that are still as they were. See `check_trials.py`. */
export interface Site {
  readonly cellId: string;
  readonly line: number;
  readonly function: string;
  readonly options: string;
  readonly guess: string;
  readonly codes: Readonly<Record<'model' | 'X_train' | 'y_train' | 'X_test' | 'y_test', string>>;
}

type Call = Happening & { readonly node: NodeOf<'call'> };

function isWeighted(call: Call): boolean {
  const weights = argumentOf(call.node, undefined, 'sample_weight');
  const given = weights && resolved(part(call, weights)).node;
  return given !== undefined && !(given.kind === 'constant' && given.value === null);
}

/** The calls that take a score. One with weights is a draw of a bootstrap. */
export function scoringCalls({ happenings }: Story): Call[] {
  return happenings.filter((one): one is Call => {
    const name = calledName(one.node);
    const isScore = name === 'score' ? receiverOf(one.node) : METRIC_FUNCTIONS.includes(name);
    return Boolean(isScore) && !one.isLast && !isWeighted(one as Call);
  });
}

/** The true values and the guesses, or for `score` the inputs and the true values. */
function pairOf(call: Call): Term[] {
  const { args, keywords } = call.node;
  const spread = args[0]?.kind === 'starred' ? resolved(part(call, args[0].value)) : undefined;
  if (spread)
    return 'items' in spread.node ? spread.node.items.map(item => part(spread, item)) : [];
  const named = ['X', 'y', 'y_true', 'y_pred', 'y_score', 'y_proba'].flatMap(
    name => keywords.find(keyword => keyword.name === name)?.value ?? []
  );
  return [...args, ...named].map(node => part(call, node));
}

const predictionsIn = (term: Term): Term[] =>
  ingredients(term).filter(({ node }) => isPrediction(node));

function fitOf(model: Term): Version['fit'] {
  const { node } = model;
  if (node.kind === 'attribute' && node.name === 'best_estimator_')
    return fitOf(part(model, node.object));
  if (node.kind === 'subscript') {
    const fit = versionOf(part(model, node.object))?.fit;
    return node.index.kind === 'constant' && fit?.on === textOf(model) ? fit : undefined;
  }
  const { fit, value } = versionOf(model) ?? {};
  if (fit) return value || !/[.[]/.test(fit.on) ? fit : undefined;
  return value && fitOf(value);
}

/** Undefined unless the score's model and rows can be named, and have not changed since. */
export function siteOf(call: Call): Site | undefined {
  const name = calledName(call.node);
  const [first, second, ...more] = pairOf(call);
  if (call.uncertain || !first || !second || more.length > 0) return undefined;
  const [used, ...others] = name === 'score' ? [call] : predictionsIn(second);
  if (used?.node.kind !== 'call' || others.length > 0) return undefined;
  const [receiver, rows] = [receiverOf(used.node), argumentOf(used.node, 0, 'X')];
  const model = receiver && outsideFunctions(part(used, receiver));
  const fit = model && fitOf(model);
  const truth = name === 'score' ? second : first;
  if (!fit || !rows || predictionsIn(truth).length > 0) return undefined;

  const isStored = (version: Version): boolean =>
    [version.value, version.stored, version.before?.value].some(
      one => one && predictionsIn(one).length > 0
    );
  const options = call.node.keywords.filter(
    ({ name }) => !/^(X|y|y_\w+|sample_weight|digits)$/.test(name ?? '')
  );
  const written = [
    ...[model, fit.X, fit.y, part(used, rows), truth].map(term => write(term)),
    name === 'score' ? { code: '', rests: [] } : write(second, isStored),
    ...options.map(({ name, value }) => (name ? write(part(call, value)) : undefined))
  ];
  if (!written.every(one => one && isCurrent(one))) return undefined;
  const [own, X_train, y_train, X_test, y_test, guess, ...values] = written.map(one => one!.code);
  return {
    cellId: call.chapter.cellId!,
    line: call.line,
    function: name,
    options: options.map(({ name }, at) => `${name}=${values[at]}`).join(', '),
    guess: guess || `${own}.predict(${X_test})`,
    codes: { model: own!, X_train: X_train!, y_train: y_train!, X_test: X_test!, y_test: y_test! }
  };
}

/** Which of a score's two sides the code makes out of the other, if it does. */
export function circularity(call: Call): 'guesses' | 'truth' | undefined {
  const [truth, guess] = pairOf(call).map(outsideFunctions);
  if (!truth || !guess || calledName(call.node) === 'score') return undefined;
  const identity = (term: Term): unknown => versionOf(term) ?? textOf(term);
  // `y[1:]` against `y[:-1]` is an honest naive forecast: neither holds the other whole.
  if (ingredients(guess).some(one => identity(one) === identity(truth))) return 'guesses';
  const predicted = predictionsIn(guess).map(textOf);
  return predictionsIn(truth).some(one => predicted.includes(textOf(one))) ? 'truth' : undefined;
}
