import fc from 'fast-check';
import * as z from 'zod';
import { createProxy } from '../../src/jupyter/proxy';
import { createCatalog } from '../../src/llm/catalog';
import type { Turn } from '../../src/llm/model';
import { answered, chat, PLOT, say, signal, useStack } from './stack';

const stack = useStack();
const run = (code: string) => ({ name: 'run', input: { code } });

describe('the catalog', () => {
  const ids = async (provider: 'anthropic' | 'gemini') =>
    (await stack.catalog.list(provider)).map(model => model.id.replace(/^[a-z]+-/, ''));

  it('offers the chat models of every page, newest first', async () => {
    expect(await ids('anthropic')).toEqual(['costly', 'ending', 'fast', 'capable', 'old']);
    expect(await ids('gemini')).toEqual([
      '8-pro-preview',
      '7.1-flash-lite',
      '7-quick',
      '7-capable',
      '2.9-flash'
    ]);
  });

  it('prefers a capable Claude for the agent and a fast Gemini for summaries', async () => {
    expect(await stack.catalog.preferred('agent')).toEqual({
      provider: 'anthropic',
      id: 'claude-capable',
      name: 'Claude Capable',
      contextWindow: 200_000
    });
    expect((await stack.catalog.preferred('summary'))?.id).toBe('gemini-7-quick');
  });

  it('lets the only provider serve both roles', async () => {
    const proxy = createProxy(stack.settings);
    const setups = await proxy.providers();
    const only = (provider: string) =>
      createCatalog({
        ...proxy,
        providers: async () => setups.filter(setup => setup.provider === provider)
      });
    expect((await only('gemini').preferred('agent'))?.id).toBe('gemini-7-capable');
    expect((await only('anthropic').preferred('summary'))?.id).toBe('claude-fast');
    expect(await only('neither').preferred('agent')).toBeUndefined();
    await expect(only('neither').find('claude-fast')).rejects.toThrow('no provider is set up');
    await expect(only('anthropic').list('gemini')).rejects.toThrow('has no key for this model');
  });

  it('finds a model, or says which there are', async () => {
    expect((await stack.catalog.find('gemini/gemini-7-quick')).provider).toBe('gemini');
    await expect(stack.catalog.find('gpt')).rejects.toThrow(/claude-fast.*gemini-7-quick/);
    const retired = stack.catalog.open({ provider: 'anthropic', id: 'claude-retired' });
    await expect(retired).rejects.toThrow('no longer offers');
  });
});

describe.each(['claude-capable', 'gemini-7-capable'])('%s', name => {
  it('streams thinking and text, and returns the calls', async () => {
    stack.answer({
      thinking: 'Look first.',
      text: 'Reading “été” 😀',
      calls: [run('a'), run('b')]
    });
    const seen: object[] = [];
    const model = await stack.open(name);
    const reply = await model.reply(chat(), { signal, onProgress: each => seen.push(each) });
    const whole = { thinking: 'Look first.', text: 'Reading “été” 😀' };
    expect(reply).toMatchObject({ ...whole, stop: 'end', calls: [run('a'), run('b')] });
    expect([seen[0], seen.at(-1)]).toEqual([{ thinking: 'Look', text: '' }, whole]);
    expect(stack.last().tools[1].schema).toEqual({
      type: 'object',
      properties: { from: { type: 'integer', default: 0 } }
    });
  });

  it('shows a plot as an image, also when the cell failed', async () => {
    stack.answer({ calls: [run('plot')] }, { text: 'Seen.' });
    const model = await stack.open(name);
    const reply = await model.reply(chat(), { signal });
    await model.reply(chat(...answered(reply, { images: [PLOT] })), { signal });
    expect(stack.last().turns[2].results[0]).toMatchObject({ images: [PLOT], isError: false });
    await model.reply(chat(...answered(reply, { images: [PLOT], isError: true })), { signal });
    const { results, images } = stack.last().turns[2];
    expect([results[0].isError, ...results[0].images, ...images]).toEqual([true, PLOT]);
  });

  it('keeps its prefix cached and its signatures valid while secrets are masked', async () => {
    const key = stack.provider.keys.anthropic;
    stack.answer({ thinking: 'Try db://me:guess@host', calls: [run('db://me:guess@host')] });
    const model = await stack.open(name);
    const turns: Turn[] = [];
    let sent = 0;
    for (let step = 0; step < 3; step++) {
      const reply = await model.reply(chat(...turns), { signal });
      const { input, cacheRead, cacheWrite, output } = reply.usage;
      if (step > 0) expect(cacheRead).toBe(sent);
      sent = input + cacheRead + cacheWrite;
      const { tokens } = stack.last();
      expect(sent).toBe(tokens.input + tokens.cacheRead + tokens.cacheWrite);
      expect(output).toBeGreaterThan(1);
      turns.push(...answered(reply, { text: `The key is ${key}.` }));
    }
    expect(stack.last().turns[4].results[0].text).toBe('The key is [secret].');
    const compacted = await model.reply({ ...chat(), turns: [say('A summary.')] }, { signal });
    expect(compacted.usage.cacheRead).toBeGreaterThan(0);
  });

  it.each(['length', 'invalid', 'refusal'])('reports a stop for %s', async stop => {
    stack.answer({ stop });
    expect((await (await stack.open(name)).reply(chat(), { signal })).stop).toBe(stop);
  });

  it('runs no call after a stop that it does not know', async () => {
    stack.answer({ stop: 'something_new', calls: [run('a')] });
    expect((await (await stack.open(name)).reply(chat(), { signal })).stop).toBe('invalid');
  });

  describe('json', () => {
    const schema = z.object({ title: z.string().max(20), counts: z.array(z.int()).max(3) });
    const ask = async () =>
      (await stack.open(name)).json({ system: 'Summarise.', prompt: 'Rows.', schema }, signal);

    it('returns a value of the schema', async () => {
      stack.answer({ json: { title: 'Rows', counts: [1] } });
      expect((await ask()).value).toEqual({ title: 'Rows', counts: [1] });
      expect(stack.last()).toMatchObject({ system: 'Summarise.', schema: { type: 'object' } });
    });

    it.each([
      [{ json: { title: 'Rows', counts: [1, 2, 3, 4] } }, 'did not answer in the form'],
      [{ text: 'No JSON here.' }, 'did not answer in the form'],
      [{ json: { title: 'Rows', counts: [] }, stop: 'invalid' }, 'did not answer in the form'],
      [{ text: '{"title": "Ro', stop: 'length' }, 'ran out of room'],
      [{ stop: 'refusal' }, 'declined to answer']
    ])('explains %j', async (reply, message) => {
      stack.answer(reply);
      await expect(ask()).rejects.toThrow(message);
    });
  });

  describe('is held to the rules by the test server', () => {
    const edit = (turn: Turn, from: string | RegExp, to: string): Turn =>
      JSON.parse(JSON.stringify(turn).replace(from, to));

    it.each<[string, (turns: Turn[]) => Turn[], RegExp]>([
      ['an unanswered call', ([reply]) => [reply, say('Never mind.')], /tool_result|responses/],
      ['two user turns', turns => [...turns, say('And.')], /alternate/],
      ['a changed signature', ([a, b]) => [edit(a, /ignature":"/, '$&x'), b], /signature/]
    ])('%s', async (_, spoil, message) => {
      stack.answer({ thinking: 'Hm.', calls: [run('a')] });
      const model = await stack.open(name);
      const turns = spoil(answered(await model.reply(chat(), { signal })));
      await expect(model.reply(chat(...turns), { signal })).rejects.toThrow(message);
      expect(stack.provider.violations.splice(0)).toHaveLength(1);
    });

    it.each([
      ['an unknown field', '{', '{"temperature":0,', 'temperature'],
      ['an invalid tool schema', '"type":"string"', '"type":"text"', 'JSON schema is invalid']
    ])('%s', async (_, from, to, message) => {
      const proxy = createProxy(stack.settings);
      const fetch: typeof proxy.fetch = (url, init) =>
        proxy.fetch(url, { ...init, body: (init!.body as string)?.replace(from, to) });
      const model = await stack.open(name, createCatalog({ ...proxy, fetch }));
      await expect(model.reply(chat(), { signal })).rejects.toThrow(message);
      expect(stack.provider.violations.splice(0)).toHaveLength(1);
    });

    it('a changed history', async () => {
      stack.answer({ thinking: 'Hm.', calls: [run('a')] });
      const model = await stack.open(name);
      const turns = answered(await model.reply(chat(), { signal }));
      const changed = model.reply({ ...chat(...turns), system: 'Another.' }, { signal });
      await expect(changed).rejects.toMatchObject({ reason: 'history' });
      expect(stack.provider.violations.splice(0)).toHaveLength(1);
    });
  });
});

it.each(['pause', 'overflow'])("reports Claude's stop for %s", async stop => {
  stack.answer({ text: 'So far', stop });
  expect((await (await stack.open('claude-fast')).reply(chat(), { signal })).stop).toBe(stop);
});

it('asks an older model for no more than it is listed with', async () => {
  stack.answer(
    { calls: [run('plot')] },
    { text: 'Seen.' },
    { calls: [run('plot')] },
    { json: [1] }
  );
  for (const name of ['claude-old', 'gemini-2.9-flash']) {
    const model = await stack.open(name);
    const reply = await model.reply(chat(), { signal });
    await model.reply(chat(...answered(reply, { images: [PLOT] })), { signal });
  }
  const [, claude, , gemini] = stack.provider.requests;
  expect(JSON.parse(claude.body).thinking.type).toBe('enabled');
  expect(claude.turns[2].results[0].text).toContain('An image is left out');
  expect(gemini.turns[2].images).toEqual([PLOT]);
  const request = { system: '', prompt: 'Count.', schema: z.array(z.int()) };
  expect((await (await stack.open('claude-old')).json(request, signal)).value).toEqual([1]);
});

it.each(['claude-capable', 'claude-old', 'gemini-7-capable', 'gemini-2.9-flash'])(
  'whatever %s replies, the next turn is accepted and each call gets its own result',
  async name => {
    const model = await stack.open(name);
    const words = fc.oneof(fc.constantFrom('', ' \n'), fc.string({ unit: 'grapheme' }));
    const reply = fc.record({
      thinking: words,
      text: words,
      calls: fc.array(words.map(run), { maxLength: 3 }),
      stop: fc.constantFrom('end', 'length', 'invalid', 'refusal')
    });
    const ids: string[] = [];
    const property = fc.asyncProperty(
      fc.array(reply, { minLength: 3, maxLength: 5 }),
      async script => {
        stack.answer(...script);
        const turns: Turn[] = [];
        for (let step = 0; step <= script.length; step++) {
          const reply = await model.reply(chat(...turns), { signal });
          ids.push(...reply.calls.map(call => call.id));
          turns.push(...answered(reply, {}, reply.calls.length ? '' : 'Go on.'));
        }
        const sent = stack.last().turns;
        expect(sent.flatMap(turn => turn.results.map(result => result.text))).toEqual(
          sent.flatMap(turn => turn.calls.map(call => `Did ${JSON.stringify(call.input)}`))
        );
      }
    );
    await fc.assert(property, { seed: 1, numRuns: 15 });
    expect(new Set(ids).size).toBe(ids.length);
  }
);
