import { act, card, checks, fill, run, show, warning } from './support';

it('renders only the card that changed, among a thousand', async () => {
  const read = new Set<string>();
  const watched = (id: string) => card(id, () => read.add(id));
  const cards = Array.from({ length: 1000 }, (_, index) => watched(`c${index}`));
  const { view } = await show({ cards });
  read.clear();
  await act(() => view.set({ cards: cards.with(500, watched('changed')) }));
  expect([...read]).toEqual(['changed']);
});

it('renders only the card whose warning changed', async () => {
  const read = new Set<string>();
  const cards = ['a', 'b', 'c'].map(id => card(id, () => read.add(id)));
  const { view } = await show({ cards, checks: checks(warning('a'), warning('b')) });
  read.clear();
  await act(() => view.set({ checks: checks(warning('a'), warning('b', { message: 'New' })) }));
  expect([...read]).toEqual(['b']);
});

it('gives no badge to a note or a dismissed warning, and shows notes from L4', async () => {
  const { node, state } = await show({
    cards: [card('a'), card('b')],
    checks: checks(warning('a', { severity: 'note' }), warning('b', { dismissed: '' }))
  });
  const shown = () => [...node.querySelectorAll('.muse-Badge, .muse-Count, .muse-Warning')];
  await act(() => state.set({ level: 3 }));
  expect(shown()).toEqual([]);
  await act(() => state.set({ level: 4 }));
  expect(shown().map(each => each.textContent)).toEqual([
    expect.stringContaining('Note: Title<b>Wrong</b> in a')
  ]);
});

it('keeps a warning whose cell is on no card, and leads to its report', async () => {
  const stray = warning('gone', { file: 'a.muse/report.md' });
  const { node, host, buttons } = await show({ cards: [card('a')], checks: checks(stray) });
  await act(() => buttons('.muse-Flag')[0].click());
  await act(() => node.querySelector<HTMLElement>('.muse-Warning [role=link]')!.click());
  expect(host.follow).toHaveBeenCalledWith([{ type: 'file', path: 'a.muse/report.md' }]);
});

it('says that a rule did not run', async () => {
  const unchecked = [{ rule: 'r', message: 'The rule r did not run: oops' }];
  const { node } = await show({ cards: [card('a')], checks: { warnings: [], unchecked } });
  expect(node.querySelector('.muse-Overview')!.textContent).toBe(
    'Not checkedThe rule r did not run: oops'
  );
});

it('ignores the session while hidden, and catches up when shown', async () => {
  const { node, view, state } = await show({ cards: [card('old')] });
  await act(() => state.set({ visible: false }));
  await act(() => view.set({ cards: [card('new')] }));
  expect(node.textContent).toContain('Title old');
  await act(() => state.set({ visible: true }));
  expect(node.textContent).toContain('Title new');
});

it("shows a card's lines as text, and follows one from the keyboard", async () => {
  const { node, host } = await show({ cards: [card('a')] });
  const line = node.querySelector('.muse-Card-summary [role=link]')!;
  expect(line.textContent).toBe('<img src=x> a');
  line.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
  expect(host.follow).toHaveBeenCalledWith([{ type: 'cell', cellId: 'a' }]);
});

it.each([
  ['running', ['Pause', 'Stop'], 'Working'],
  ['paused', ['Resume', 'Stop'], 'when its tab closed'],
  ['stopped', ['Resume'], 'Stopped'],
  ['failed', ['Resume'], 'The reason'],
  ['elsewhere', [], 'Another tab']
] as const)('offers a run that is %s the buttons %j', async (status, labels, text) => {
  const statusMessage = status === 'failed' ? 'The reason' : undefined;
  const { node, buttons } = await show({ runs: [run(status, { statusMessage })] });
  expect(buttons('.muse-Run').map(button => button.textContent)).toEqual(labels);
  expect(node.querySelector('.muse-Run')!.textContent).toContain(text);
});

it('does not call a run with a failed stage just finished', async () => {
  const stages = [{ id: 'eda', status: 'failed' }];
  const { node } = await show({ runs: [run('finished', { stages })] });
  expect(node.querySelector('[role=status]')!.textContent).toBe('Finished, but 1 stage failed');
});

it.each([
  [0, 'textarea', 'my words'],
  [9, 'select', 'v7']
])('takes the answer to a question with %i options from a %s', async (count, tag, value) => {
  const options = Array.from({ length: count }, (_, at) => ({ value: `v${at}`, label: `${at}` }));
  const question = { key: 'k', topic: 'analysis', text: 'Which?', options };
  const { node, session, buttons } = await show({ runs: [run('waiting', { question })] });
  await act(() => buttons('.muse-Question')[0].click());
  expect(session.answer).not.toHaveBeenCalled();

  const input = node.querySelector(`.muse-Question ${tag}`)!;
  await fill(input, value);
  await act(() => buttons('.muse-Question')[0].click());
  expect(session.answer.mock.calls).toEqual([[value]]);
});

it('shows what an approval is for, with its code as text', async () => {
  const options = [{ value: 'yes', label: 'Allow' }];
  const about = { text: 'May it?', details: ['Deletes a.csv'], code: 'remove("<b>")' };
  const question = { key: 'k', topic: 'approval', options, ...about };
  const { node } = await show({ runs: [run('waiting', { question })] });
  expect(node.querySelector('.muse-Question')!.textContent).toBe(
    'The agent needs your approvalMay it?Deletes a.csvThe coderemove("<b>")Allow'
  );
});

it('says so when a card cannot be drawn, and can try again', async () => {
  const logged = jest.spyOn(console, 'error').mockImplementation(() => undefined);
  const broken = card('a', () => {
    throw new Error('no title');
  });
  const { node, view, press } = await show({ cards: [broken] });
  logged.mockRestore();
  expect(node.querySelector('[role=alert]')!.textContent).toContain('(no title)');
  await act(() => view.set({ cards: [card('b')] }));
  await press('Try again');
  expect(node.textContent).toContain('Title b');
});

it('does not work out the overview again while text streams in', async () => {
  const read = jest.fn(() => undefined);
  const working = run('running');
  Object.defineProperty(working.state, 'metrics', { get: read });
  const { view } = await show({ runs: [working], cards: [card('a')] });
  expect(read).toHaveBeenCalled();
  read.mockClear();
  const activity = {
    doing: 'thinking',
    subject: '',
    text: 'More',
    thinking: '',
    since: 0
  } as const;
  await act(() => view.set({ runs: [{ ...working, activity }] }));
  expect(read).not.toHaveBeenCalled();
});
