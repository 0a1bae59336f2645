import { createProxy } from '../../src/jupyter/proxy';
import { createCatalog } from '../../src/llm/catalog';
import type { Fault } from '../support/provider-server';
import { chat, QUICK, signal, useStack } from './stack';

const stack = useStack();
const catalogWith = (patience: object) =>
  createCatalog(createProxy(stack.settings), { ...QUICK, ...patience });
const status = (status: number, more: object = {}): Fault => ({ fault: 'status', status, ...more });
const NEVER = 100_000;

describe.each([
  ['anthropic', 'claude-capable'],
  ['gemini', 'gemini-7-capable']
] as const)('%s', (provider, name) => {
  const ask = async (catalog = stack.catalog) =>
    (await stack.open(name, catalog)).reply(chat(), { signal });

  it.each<Fault>([{ fault: 'error' }, { fault: 'cut' }, { fault: 'garbled' }, { fault: 'reset' }])(
    'starts again from nothing after %j',
    async fault => {
      stack.answer(fault, { text: 'Whole.' });
      const seen: string[] = [];
      const model = await stack.open(name);
      const reply = await model.reply(chat(), {
        signal,
        onProgress: ({ text }) => seen.push(text)
      });
      expect(reply.text).toBe('Whole.');
      expect(seen.slice(-4)).toEqual(['', 'Wh', 'Whol', 'Whole.']);
      expect(stack.provider.requests.map(each => each.body)).toEqual(
        Array(2).fill(stack.last().body)
      );
    }
  );

  it('drops a silent stream and asks again', async () => {
    stack.answer({ fault: 'silent' }, { text: 'Whole.' });
    expect((await ask(catalogWith({ silence: 2000 }))).text).toBe('Whole.');
    await stack.provider.requests[0].closed;
  });

  it('retries while the provider is overloaded or limits the rate', async () => {
    stack.answer(status(529), status(429), status(500), { text: 'Whole.' });
    expect((await ask()).text).toBe('Whole.');
  });

  it.each([
    { retryAfter: 0 },
    { details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '0.01s' }] }
  ])('waits as long as the provider asks with %j', async asked => {
    stack.answer(status(429, asked), { text: 'Whole.' });
    expect((await ask(catalogWith({ waits: [NEVER] }))).text).toBe('Whole.');
  });

  it.each<[Fault, string, string, number]>([
    [status(503), 'unavailable', 'overloaded or out of order', 4],
    [{ fault: 'error' }, 'unavailable', 'overloaded or out of order', 4],
    [{ fault: 'cut' }, 'unavailable', 'kept breaking off', 4],
    [status(429), 'unavailable', 'Wait a minute', 4],
    [status(429, { retryAfter: 3600 }), 'unavailable', 'Wait 60 minutes', 1],
    [status(400, { message: 'Your credit balance is too low' }), 'key', 'Add credit', 1],
    [status(429, { details: [{ quotaId: 'RequestsPerDay' }] }), 'key', 'used up', 1],
    [status(403), 'key', 'rejected the key', 1],
    [{ fault: 'overflow' }, 'overflow', 'larger context window', 1],
    [status(413), 'overflow', 'larger context window', 1],
    [status(400, { message: 'messages.4: image exceeds 5 MB' }), 'history', 'earlier part', 1],
    [status(404), 'rejected', 'does not offer this model', 1],
    [status(400, { message: 'Odd\nrequest' }), 'rejected', 'It said: “Odd request”', 1]
  ])('explains %j', async (fault, reason, words, attempts) => {
    stack.answer(fault);
    await expect(ask()).rejects.toMatchObject({ reason, message: expect.stringContaining(words) });
    expect(stack.provider.requests).toHaveLength(attempts);
  });

  it('names the variable of a rejected key, never the key, and recovers', async () => {
    const { keys, violations } = stack.provider;
    const key = keys[provider];
    const catalog = catalogWith({});
    keys[provider] = 'another';
    const error = await catalog.list(provider).catch(error => error);
    keys[provider] = key;
    expect(violations.splice(0)).toEqual([expect.stringContaining(key)]);
    expect(error.reason).toBe('key');
    expect(error.message).toContain('rejected the key. Set up the model again');
    expect(error.message).not.toContain(key);
    expect(await catalog.list(provider)).toHaveLength(5);
  });

  describe('stops, and hangs up on the provider,', () => {
    const reason = new Error('Stopped');

    it('in mid-stream', async () => {
      stack.answer({ fault: 'silent' });
      const stop = new AbortController();
      const options = { signal: stop.signal, onProgress: () => stop.abort(reason) };
      await expect((await stack.open(name)).reply(chat(), options)).rejects.toBe(reason);
      await stack.last().closed;
    });

    it('before the first byte', async () => {
      const stop = new AbortController();
      stack.provider.script = () => new Promise(() => stop.abort(reason));
      await expect((await stack.open(name)).reply(chat(), stop)).rejects.toBe(reason);
      await stack.last().closed;
    });

    it('while it waits to retry', async () => {
      const stop = new AbortController();
      stack.provider.script = () => {
        setTimeout(() => stop.abort(reason), 300);
        return status(503);
      };
      const model = await stack.open(name, catalogWith({ waits: [NEVER * 0.9] }));
      await expect(model.reply(chat(), stop)).rejects.toBe(reason);
      expect(stack.provider.requests).toHaveLength(1);
    });
  });

  it('tells a lost Jupyter login from a rejected key', async () => {
    const signedOut = createProxy({ ...stack.settings, token: 'expired' });
    await expect(signedOut.providers()).rejects.toThrow('sign in again');
    const catalog = createCatalog({ ...createProxy(stack.settings), fetch: signedOut.fetch });
    await expect(catalog.list(provider)).rejects.toThrow(/Jupyter server refused.*sign in again/);
  });
});
