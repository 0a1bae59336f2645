import fc from 'fast-check';
import type { QuestionView } from '../../src/run/inquiry-view';
import { reduce } from '../../src/trace/reduce';
import { cardAnchor } from '../../src/ui/anchors';
import { merge } from '../../src/ui/chat/log';
import { mentionAt } from '../../src/ui/chat/mentions';
import { act, card, checks, fill, MODEL, run, show, warning } from './support';

const withModel = { providers: [{ provider: 'anthropic' }] };

const question = (changes: Partial<QuestionView> = {}): QuestionView => ({
  ...{ kind: 'question', id: 'q', time: Date.now(), status: 'done', cells: [] },
  ...{ text: 'Why?', anchors: [], answer: '', citations: [], ...changes }
});

async function showChat(...args: Parameters<typeof show>) {
  const shown = await show(...args);
  const box = shown.node.querySelector('.muse-Composer textarea')!;
  const key = (key: string) =>
    act(() =>
      box.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, cancelable: true }))
    );
  return { ...shown, box, key };
}

it('asks MUSE on Enter, and reaches the agent only by its button', async () => {
  const cards = [card('a')];
  const { box, key, chat, press, inquiry, session } = await showChat({ cards }, withModel);
  await key('Enter');
  await fill(box, 'Why?');
  await key('Enter');
  expect(inquiry.ask.mock.calls).toEqual([['Why?', [], MODEL]]);
  expect(session.send).not.toHaveBeenCalled();

  await act(() => chat.set({ text: 'Redo it', anchors: [cardAnchor(cards[0])] }));
  await press('Send to the agent');
  expect(session.send.mock.calls).toEqual([['Redo it\nAbout: Title a (cell a)', MODEL]]);
  expect(chat.value).toMatchObject({ text: '', anchors: [] });
});

it("answers the agent's question, unless something was dragged in", async () => {
  const asking = { key: 'call-1', topic: 'analysis', text: 'Which?', options: [] };
  const runs = [run('waiting', { question: asking, driver: MODEL })];
  const { box, key, chat, inquiry, session } = await showChat({ runs }, withModel);
  await fill(box, 'The first');
  await key('Enter');
  await act(() => chat.set({ text: 'What is this?', anchors: [cardAnchor(card('a'))] }));
  await key('Enter');
  expect(session.send.mock.calls).toEqual([['The first', MODEL]]);
  expect(inquiry.ask.mock.calls).toEqual([['What is this?', [cardAnchor(card('a'))], MODEL]]);
});

it("shows the agent's question before the answer, and leaves the room to the cards", async () => {
  const options = [{ value: 'a', label: 'Keep them' }];
  const asking = { key: 'k', topic: 'analysis', text: 'Remove <b>returns</b>?', options };
  const events = [
    { type: 'question', question: asking },
    { type: 'answer', key: 'k', value: 'a', time: Date.now() }
  ];
  const runs = [run('running', reduce(run('running').state, events as any))];
  const { node, press, list } = await show({ runs });
  await list(question({ time: performance.timeOrigin - 1000 }));
  expect(node.querySelector('[role=log]')).toBeNull();
  await press('Chat');
  expect(node.querySelector('[role=log]')!.textContent).toMatch(
    /You were askedRemove <b>returns<\/b>\?Your answerKeep them$/
  );
});

it('completes after @ from the keyboard, and keeps the rest of the text', async () => {
  const cells = [{ id: 'c', source: 'import os\ntitle = 1' }];
  const view = { cards: [card('a'), card('b')], checks: checks(warning('a', { title: 'Leak' })) };
  const { node, box, key, chat, inquiry } = await showChat(view, { cells });
  const options = () => [...node.querySelectorAll('[role=option]')].map(one => one.textContent);
  await fill(box, 'Explain @');
  expect(options()).toEqual(['Title a', 'Title b', 'Leak', 'Cell “title = 1”']);
  await key('Escape');
  expect(box.getAttribute('aria-expanded')).toBe('false');
  await fill(box, 'Explain @tit');
  await key('ArrowUp');
  const active = document.getElementById(box.getAttribute('aria-activedescendant')!)!;
  expect(active.textContent).toBe('Cell “title = 1”');
  await key('Enter');
  expect(chat.value).toMatchObject({ text: 'Explain ', anchors: [{ type: 'cell', cellId: 'c' }] });
  expect([options(), inquiry.ask.mock.calls]).toEqual([[], []]);
  await fill(box, '');
  await key('Backspace');
  expect(chat.value.anchors).toEqual([]);
});

it.each(['me@example.org', 'X @ y', '@a\nb'])('finds no mention at the end of %j', text => {
  expect(mentionAt(text, text.length)).toBeUndefined();
});

it('merges by time, losing nothing and keeping the order of each list', () => {
  const times = fc.array(fc.nat(9), { maxLength: 6 });
  const inOrder = (list: number[]) => list.toSorted((a, b) => a - b);
  const property = fc.property(times, times, fc.boolean(), (said, asked, sorted) => {
    const messages = (sorted ? inOrder(said) : said).map(time => ({ from: 'user', time }));
    const exchanges = (sorted ? inOrder(asked) : asked).map(time => question({ time }));
    const merged = merge(messages as any, exchanges);
    expect(merged.filter(entry => 'from' in entry)).toEqual(messages);
    expect(merged.filter(entry => 'kind' in entry)).toEqual(exchanges);
    if (sorted) expect(merged.map(({ time }) => time)).toEqual(inOrder([...said, ...asked]));
  });
  fc.assert(property, { seed: 1 });
});

it('renders an answer without its markup, and follows a citation', async () => {
  const { node, list, host } = await show({ cards: [card('a')] });
  const links = [{ type: 'cell', cellId: 'a', line: 2 } as const];
  const answer = '<img src=x> ![x](http://127.0.0.1/x.png) See [here](#muse-cite-0).';
  await list(question({ answer, citations: [{ text: 'Cell a', links }] }));
  expect(node.querySelector('.muse-Answer img')).toBeNull();
  await act(() => node.querySelector<HTMLElement>('a[href="#muse-cite-0"]')!.click());
  expect(host.follow.mock.calls).toEqual([[links]]);
  expect(location.hash).toBe('');
});

it("shows a cell's id in the agent's words as a link to the cell", async () => {
  const cells = [{ id: '0a1b2c3d', muse: { title: 'Drop [gaps]' } }, { id: '9f8e7d6c' }];
  const text = 'See cell `0a1b2c3d` and 9f8e7d6c. Order 12345678 is late.';
  const chat = ['user', 'agent'].map((from, seq) => ({ seq, time: seq, from, text }));
  const { node, host } = await show({ runs: [run('finished', { chat })] }, { cells });
  const said = node.querySelector('.muse-Chat .muse-Markdown')!;
  expect(said.textContent.trim()).toBe('See Drop [gaps] and cell 2. Order 12345678 is late.');
  await act(() => said.querySelector('a')!.click());
  expect(host.follow.mock.calls).toEqual([[[{ type: 'cell', cellId: '0a1b2c3d' }]]]);
});

it('asks for approval in place, and cancels work', async () => {
  const { list, press, inquiry } = await show({ cards: [card('a')] });
  await list(question({ status: 'waiting', approval: { topic: 'network', text: 'May it?' } }));
  await press('Do not allow');
  await press('Allow');
  expect(inquiry.approve.mock.calls.flat()).toEqual(['q', false, 'q', true]);
  await list(question({ status: 'working' }));
  await press('Cancel');
  expect(inquiry.cancel.mock.calls).toEqual([['q']]);
});

it('hands a change over once', async () => {
  const { list, press, view, session } = await show({ cards: [card('a')] }, withModel);
  await list(question({ handOver: 'Drop the column.' }));
  await press('Send this to the agent');
  const chat = [{ seq: 0, time: 9, from: 'user', text: 'Drop the column.' }];
  await act(() => view.set({ runs: [run('running', { chat })] }));
  await press('Sent to the agent');
  expect(session.send.mock.calls).toEqual([['Drop the column.', MODEL]]);
});
