import fc from 'fast-check';
import { newTreatments } from '../../src/ui/framing/correction';
import { lineDiff } from '../../src/ui/steer/line-diff';
import { formatValues, movements } from '../../src/ui/steer/numbers';
import { act, card, fill, MODEL, run, show } from './support';

const figure = (key: string, value: number, kind: any = 'test') => ({
  key,
  label: key,
  kind,
  value
});
const repair = { id: 'r', title: '<b>Mend</b>', detail: '', canPreview: true, change: {} };

async function showing(...changes: object[]) {
  const shown = await show({ cards: [card('a')] });
  const revised = { type: 'warning', key: 'k' };
  const common = { time: 0, revised, cardId: 'a', text: '', repairs: [repair] };
  const revisions: any[] = changes.map((one, at) => ({ id: `v${at}`, ...common, ...one }));
  await act(() => shown.steered.set({ revisions }));
  return shown;
}

it.each([
  [
    [0.9612, 0.6871],
    ['0.96', '0.69']
  ],
  [
    [0.8412, 0.8439],
    ['0.841', '0.844']
  ],
  [
    [0.9971, 0.7],
    ['0.997', '0.700']
  ],
  [
    [1, 0.7],
    ['1.00', '0.70']
  ],
  [
    [0.7, 0.7 + 1e-12],
    ['0.70', '0.70']
  ],
  [
    [0.00312, 0.0052],
    ['0.0031', '0.0052']
  ],
  [
    [-0.52, -1e-12],
    ['-0.52', '0.00']
  ],
  [
    [7043, 12],
    ['7,043', '12']
  ],
  [
    [51234.5, 48000.2],
    ['51,235', '48,000']
  ]
])('writes %j as %j', (values, texts) => {
  expect(formatValues(values)).toEqual(texts);
});

it('pairs figures by key, and keeps one that only one side has', () => {
  const before = [figure('old', 0.9), figure('rows', 9, 'rows')];
  const after = [figure('new', 0.5, 'validation'), figure('rows', 7, 'rows')];
  expect(movements(before, after).map(one => [one.key, one.before, one.after])).toEqual([
    ['new', undefined, '0.50'],
    ['old', '0.90', undefined],
    ['rows', '9', '7']
  ]);
});

it('keeps the name of a model that is left alone, and the dropped one beside it', () => {
  const folds = (key: string, label: string) => ({ ...figure(key, 0.7, 'validation'), label });
  const test = { ...figure('test', 0.8), label: 'Test' };
  const before = [folds('a', 'AUC (linear)'), folds('b', 'AUC (trees)'), test];
  expect(movements(before, [folds('b', 'AUC'), test]).map(({ label }) => label)).toEqual([
    'AUC (trees)',
    'AUC (linear)',
    'Test'
  ]);
});

it('shows a diff that accounts for every changed line', () => {
  const source = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { maxLength: 20 });
  const property = fc.property(source, source, (before, after) => {
    const lines = lineDiff(before.join('\n'), after.join('\n'));
    const of = (kind: string) => lines.filter(line => line.kind === kind).map(({ text }) => text);
    expect([...before, ...of('added')].sort()).toEqual([...after, ...of('removed')].sort());
  });
  fc.assert(property, { seed: 5 });
  expect(lineDiff('1\n2\n3\n4\n5', '1\n2\n3\n4\nx').map(({ kind }) => kind)).toEqual([
    'skipped',
    'same',
    'same',
    'removed',
    'added'
  ]);
});

it('sends only the treatments that changed', () => {
  const edits = { missing: 'median', outliers: 'rank', models: ['linear'] } as any;
  expect(newTreatments({ outliers: 'keep' }, edits)).toEqual({
    outliers: 'rank',
    models: ['linear']
  });
});

it.each([
  [true, 'is gone.'],
  [false, 'is still there'],
  [undefined, 'could not check']
])('says of a warning whose warningGone is %s that it “%s”', async (warningGone, text) => {
  const result = { warningGone, before: [], after: [] };
  const { node } = await showing({ status: 'applied', chosen: 'r', undo: 'u', result });
  expect(node.querySelector('.muse-Revision')!.textContent).toContain(text);
  expect(node.querySelector('.muse-Revision > b')!.textContent).toBe('<b>Mend</b>');
});

it('keeps Undo for a revision that failed, even when its card is gone', async () => {
  const { session, press } = await showing({ status: 'failed', cardId: 'gone', undo: 'u' });
  await press('Undo');
  expect(session.steering.goTo.mock.calls).toEqual([['u']]);
});

it.each([undefined, 'r'])('asks for approval on the card, with repair %s chosen', async chosen => {
  const approval = { topic: 'network', text: 'May it?' };
  const { session, press } = await showing({ status: 'waiting', approval, chosen });
  await press('Do not allow');
  expect(session.steering.approve.mock.calls).toEqual([['v0', false]]);
});

it('lets a message interrupt the agent', async () => {
  const runs = [run('running', { driver: MODEL })];
  const { node, session, press } = await show({ runs }, { providers: [MODEL] });
  await fill(node.querySelector('.muse-Composer textarea')!, 'Enough');
  await press('Interrupt and send');
  expect(session.send.mock.calls).toEqual([['Enough', MODEL, { interrupt: true }]]);
});

it("adds the analyst's own choices as a repair", async () => {
  const lists = { columns: ['x', 'y'], metrics: [], excluded: [], doubtful: [] };
  const framing = { target: 'y', metric: 'r2', split: 'random', time: null, group: null, ...lists };
  const { node, view, session, press } = await showing({ status: 'choosing', repairs: [] });
  const cards = [{ ...card('a'), run: 'r', stage: 'cleaning' }];
  await act(() => view.set({ cards, runs: [run('finished', { framing })] }));
  await press('Your own choices');
  await fill(node.querySelector('option[value=drop]')!.parentElement!, 'drop');
  await press('Add as a repair');
  expect(session.steering.propose.mock.calls).toEqual([['v0', { hints: { missing: 'drop' } }]]);
});
