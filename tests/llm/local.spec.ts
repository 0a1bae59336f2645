import * as z from 'zod';
import { answered, chat, PLOT, signal, useStack } from './stack';

const stack = useStack({ local: true });
const open = () => stack.open('someone/tiny-chat:latest');

it('offers the chat model of a sparse list for both roles', async () => {
  const id = 'someone/tiny-chat:latest';
  const model = { provider: 'anthropic', id, name: id, contextWindow: 16_384 };
  expect(await stack.catalog.list('anthropic')).toEqual([model]);
  expect(await stack.catalog.preferred('summary')).toEqual(model);
});

it('copes with reused call ids, unsigned thinking and missing usage', async () => {
  stack.answer({ thinking: 'Hm.', calls: [{ name: 'run', input: { code: 'a' } }] });
  const model = await open();
  const first = await model.reply(chat(), { signal });
  const second = await model.reply(chat(...answered(first)), { signal });
  expect(second.calls[0].id).not.toBe(first.calls[0].id);
  expect(second.usage).toEqual({
    input: 0,
    output: expect.any(Number),
    cacheRead: 0,
    cacheWrite: 0
  });
  const failed = answered(second, { images: [PLOT], isError: true });
  await model.reply(chat(...answered(first), ...failed), { signal });
  expect(stack.last().turns[4]).toMatchObject({ images: [], results: [{ isError: true }] });
});

it.each(['{"code": "df.drop(', '{"code": "a"', '["a"]'])(
  'does not complete the call %s',
  async input => {
    stack.answer({ calls: [{ name: 'run', input }] });
    const model = await open();
    const reply = await model.reply(chat(), { signal });
    expect([reply.stop, reply.calls[0].input]).toEqual(['invalid', {}]);
    await model.reply(chat(...answered(reply)), { signal });
  }
);

it('gets JSON from a model that is not held to the format', async () => {
  stack.answer({ text: 'Here it is:\n```json\n{"rows": [3]}\n```' });
  const request = {
    system: 'Count.',
    prompt: 'Rows.',
    schema: z.object({ rows: z.array(z.int()) })
  };
  expect((await (await open()).json(request, signal)).value).toEqual({ rows: [3] });
  expect(stack.last().system).toMatch(/^Count\.\n.*"rows"/);
});

it("recognises llama.cpp's full context", async () => {
  const message = 'request (18031 tokens) exceeds the available context size (8192 tokens)';
  stack.answer({ fault: 'status', status: 400, message });
  await expect((await open()).reply(chat(), { signal })).rejects.toMatchObject({
    reason: 'overflow'
  });
});

// This closes the provider, so it comes last.
it('says so when the server is not running', async () => {
  const model = await open();
  await stack.provider.close();
  await expect(model.reply(chat(), { signal })).rejects.toThrow(/did not answer.*is running/);
});
