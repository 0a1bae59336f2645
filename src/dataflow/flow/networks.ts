// Models whose training is written out: PyTorch loops, TensorFlow 1 sessions and plain arithmetic.
import { NETWORK_METHODS } from './libraries';
import { predict, transform } from './models';
import type { Recorder } from './recorder';
import { hasRows, pathOf } from './rows';
import { blank, type Call, dataOf, type Estimator, given, leavesOf, type Value } from './value';

export const unnamedModel = (): Estimator => ({ name: 'model', role: 'model' });

/** A network that is called on a batch. Whether that trains it shows only at `backward`. */
export function forward(recorder: Recorder, estimator: Estimator, x: Value): Value {
  if (estimator.role !== 'model') return transform(estimator, x);
  estimator.fit ??= recorder.fit(estimator, dataOf(blank()));
  return predict(recorder, estimator.fit, x, 'scores');
}

export function backward(recorder: Recorder, loss: Value): void {
  for (const { prediction } of loss.marks) {
    if (!prediction) continue;
    recorder.retract(prediction);
    const estimator = prediction.fit.estimator as Estimator;
    recorder.train(estimator, prediction.x, { ...prediction.x, columns: undefined });
  }
}

/** Notes that a function of the notebook, named as if it trains, was given the sides of a split. */
export function trainByHand(recorder: Recorder, args: readonly Value[]): void {
  const [[x, y], [test, answers]] = [0, 1].map(side =>
    args.filter(({ rows: { parts } }) => {
      const steps = parts.flatMap(pathOf);
      return steps.findLast(({ split }) => split!.by === 'train_test_split')?.side === side;
    })
  ) as [Value[], Value[]];
  if (!x || !y) return;
  const fit = recorder.fit(unnamedModel(), dataOf(x), dataOf(y));
  if (test && answers) recorder.evaluate(fit, dataOf(test), { metric: 'by hand' });
}

/** The result of a call that shows an object to be a network, or feeds rows to a session. */
export function networkCall(recorder: Recorder, call: Call): Value | undefined {
  const { name, subject, args } = call;
  if (!subject) return undefined;
  if (NETWORK_METHODS.has(name)) {
    subject.estimator ??= unnamedModel();
    return name === 'forward' && args[0] ? forward(recorder, subject.estimator, args[0]) : blank();
  }
  if (name === 'minimize') return blank({ trains: unnamedModel() });
  if (name === 'gradient' && args[0]) backward(recorder, args[0]);
  if (name !== 'run' && name !== 'eval') return undefined;
  const feed = given(call, undefined, 'feed_dict') ?? args.find(arg => arg.keys);
  const [x, y] = feed?.items?.filter(hasRows) ?? [];
  if (!x) return undefined;
  const network = [subject, ...args.flatMap(arg => leavesOf(arg))].find(
    step => step.trains
  )?.trains;
  const fit = recorder.lastTrained;
  if (network) recorder.train(network, dataOf(x), dataOf(y ?? x));
  else if (fit && y) recorder.evaluate(fit, dataOf(x), { metric: 'evaluate' });
  else if (fit) return predict(recorder, fit, x, 'scores');
  return blank();
}
