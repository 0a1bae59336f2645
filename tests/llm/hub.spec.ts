import { explain, Failure } from '../../src/llm/failure';

const HUB = { provider: 'anthropic', endpoint: 'https://models.example', hub: true } as const;

it.each([
  [{ code: 401 }, 'key', "your organisation's Claude key"],
  [{ code: 400, message: 'Your credit balance is too low' }, 'key', 'Tell your administrator'],
  [{ code: 403, type: 'muse_setup', message: 'You may not.' }, 'rejected', 'You may not.'],
  [{ code: 502, type: 'muse_hub_unreachable' }, 'unavailable', 'JupyterHub did not pass'],
  [{ code: 402, type: 'muse_quota', resets: Date.UTC(2031, 2, 12, 9) / 1000 }, 'rejected', 'March']
])('behind a hub, explains %j', (error, reason, words) => {
  expect(explain(Failure.ofProvider({ error }), HUB)).toMatchObject({
    reason,
    message: expect.stringContaining(words)
  });
});
