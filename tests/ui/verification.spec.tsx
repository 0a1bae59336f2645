import type { VerificationView } from '../../src/run/inquiry-view';
import type { Result } from '../../src/run/overview/verdict';
import { card, fill, MODEL, show } from './support';

const plans = ['recompute', 'overlap'].map(id => ({ id, title: id, detail: '', decides: true }));
const doubts = [{ text: 'The answer leaks.', links: [] }];

const result = (changes: Partial<Result>): Result => ({
  ...{ claim: 'R² is 0.69', claimed: '0.69', recomputed: '0.6912', summary: 'Found.' },
  ...{ doubts: [], evidence: [], cellIds: ['a'], basis: { cells: [], files: [] }, stale: false },
  ...changes
});

const check = (id: string, changes: Partial<VerificationView>): VerificationView => ({
  ...{
    kind: 'verification',
    id,
    time: Date.now(),
    status: 'done',
    cells: [],
    text: 'R² 0.69',
    plans
  },
  ...{ anchor: { type: 'output', cellId: 'a', label: 'Output' }, chosen: plans[0], outcomes: [] },
  ...changes
});

const texts = (node: Element, selector: string) =>
  [...node.querySelectorAll(selector)].map(one => one.textContent);

it.each([
  [{ verdict: 'passed' }, 'Passed', 'done'],
  [{ verdict: 'failed' }, 'Failed', 'failed'],
  [{ verdict: 'inconclusive' }, 'Inconclusive', 'unknown'],
  [{ verdict: 'passed', doubts }, 'Matches, but in doubt', 'attention'],
  [{ verdict: 'passed', stale: true }, 'Out of date', 'stale']
] as const)('shows %j as "%s", in the chat and on its card', async (changes, name, mark) => {
  const { node, list } = await show({ cards: [card('a'), card('b')] });
  await list(check('v', { outcomes: [result(changes)] }));
  expect(texts(node, '.muse-Result :is(h4, dd)')).toEqual([name, '0.69', '0.6912']);
  expect(texts(node, '[aria-label="Title a"] .muse-Verdicts li')).toEqual([`${name}: R² is 0.69`]);
  const marks = node.querySelectorAll<SVGElement>(':is(.muse-Result, .muse-Verdicts) svg');
  expect([...marks].map(one => one.dataset.kind)).toEqual([mark, mark]);
});

it('folds the passes among many results, and puts the worst nearest the foot', async () => {
  const { node, list } = await show({ cards: [card('a')] });
  const verdicts = ['failed', 'passed', 'inconclusive', 'passed'] as const;
  await list(check('v', { outcomes: verdicts.map(verdict => result({ verdict })) }));
  expect(texts(node, 'details.muse-Result b')).toEqual(['Passed:', 'Passed:']);
  expect(texts(node, '.muse-Result h4')).toEqual(['Inconclusive', 'Failed']);
  expect(texts(node, '.muse-Tally')).toEqual(['Failed: 1 · Inconclusive: 1 · Passed: 2']);

  const many = [...verdicts, ...verdicts].map(verdict => result({ verdict }));
  await list(check('v', { outcomes: many }));
  expect(texts(node, '.muse-Results:not([open]) .muse-Result b')).toEqual(Array(4).fill('Passed:'));
  expect(texts(node, '.muse-Exchange > .muse-Result h4')).toHaveLength(4);

  const refused = [...Array(4).fill('Refused.'), 'Unread.'].map(summary =>
    result({ verdict: 'inconclusive', summary })
  );
  await list(check('v', { outcomes: refused }));
  expect(texts(node, '.muse-Exchange > :is(p, .muse-Result)')).toEqual([
    '4 claims were left open. Refused.',
    expect.stringContaining('Unread.'),
    'Inconclusive: 5'
  ]);
});

it('shows no verdict for a check that only informs', async () => {
  const { node, list } = await show({ cards: [card('a')] });
  await list(check('v', { outcomes: [result({})] }));
  expect(texts(node, '.muse-Result h4')).toEqual(['What was found']);
  expect(node.querySelector('.muse-Verdicts, .muse-Result svg, .muse-Result dl')).toBeNull();
});

it.each([
  [
    'a repeat replaces a stale verdict',
    { verdict: 'passed', stale: true },
    0,
    'passed',
    ['Passed:']
  ],
  ['another plan hides no failure', { verdict: 'failed' }, 1, 'passed', ['Failed:', 'Passed:']],
  [
    'nor does a repeat that could not tell',
    { verdict: 'failed' },
    0,
    'inconclusive',
    ['Failed:', 'Inconclusive:']
  ]
] as const)('on a card, %s', async (_, first, plan, verdict, shown) => {
  const { node, list } = await show({ cards: [card('a')] });
  await list(
    check('1', { outcomes: [result(first)] }),
    check('2', { outcomes: [result({ verdict })], chosen: plans[plan] })
  );
  expect(texts(node, '.muse-Verdicts b')).toEqual(shown);
});

it("runs the chosen plan, or with a model the user's own", async () => {
  const choosing = check('v', { status: 'choosing', chosen: undefined });
  const providers = [{ provider: 'anthropic' }];
  const { node, list, press, inquiry } = await show({ cards: [card('a')] }, { providers });
  await list(choosing);
  await press('overlap');
  await fill(node.querySelector('.muse-Plans textarea')!, 'Use the median');
  await press('Check');
  expect(inquiry.choose.mock.calls).toEqual([['v', 'overlap']]);
  expect(inquiry.chooseOwn.mock.calls).toEqual([['v', 'Use the median', MODEL]]);
});

it('folds the code of a scratch cell, and says where and how it ran', async () => {
  const { node, list, press, host } = await show({ cards: [card('a')] });
  const cell = {
    ...{ title: 'Score again', code: 'score(<b>)', status: 'stopped', reason: 'Out of time.' },
    ...{ outputs: [], moment: 'after “Train”', isolation: 'It cannot change your files.' }
  } as const;
  await list(check('v', { cells: [cell] }));
  const text = () => node.querySelector('.muse-Scratch')!.textContent;
  expect(text()).toMatch(/after “Train”.*cannot change your files.*Out of time/);
  expect(text()).not.toContain('score(');
  await press('Show the code');
  expect(text()).toContain('score(<b>)');
  await press('Copy into the notebook');
  expect(host.copyCell.mock.calls).toEqual([[cell]]);
  expect(node.querySelector('.muse-Plans textarea')).toBeNull();
});
