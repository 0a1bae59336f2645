import * as z from 'zod';
import { ModelError, type ProviderSetup } from './model';
import { PROVIDER_NAMES as NAMES } from './setup';

/** The `error` of both providers' error bodies, to which the proxy adds its own fields. */
const providerError = z.object({
  /** The provider's HTTP status. An error in mid-stream may have none. */
  code: z.number().optional().catch(undefined),
  type: z.string().catch(''),
  message: z.string().catch(''),
  details: z.unknown().optional(),
  retry_after: z.string().optional(),
  /** When the hub's quota starts again, in seconds since 1970. */
  resets: z.number().optional().catch(undefined)
});

/** Why one attempt failed. */
export class Failure extends Error {
  private constructor(
    /** `provider` and `server` answered with an error. `connection` broke or fell silent. */
    readonly source: 'provider' | 'server' | 'connection',
    readonly error: z.infer<typeof providerError>
  ) {
    super(error.message);
  }

  /** Local servers leave out the outer object in mid-stream. */
  static ofProvider(body: unknown): Failure {
    const error = (body as { error?: unknown } | undefined)?.error ?? body;
    const parsed = providerError.safeParse(error).data;
    return new Failure('provider', parsed ?? { type: '', message: String(error) });
  }

  static async ofResponse(response: Response): Promise<Failure> {
    const body = await response.json().catch(() => undefined);
    if (typeof body?.error?.code === 'number') return Failure.ofProvider(body);
    return new Failure('server', { code: response.status, type: '', message: '' });
  }

  static ofConnection(): Failure {
    return new Failure('connection', { type: '', message: '' });
  }

  /** How long the provider asks us to wait, in milliseconds. Gemini says so in the body. */
  get wait(): number | undefined {
    const asked = this.error.retry_after ?? /"retryDelay":"([\d.]+)s"/.exec(this.facts)?.[1];
    if (asked === undefined) return undefined;
    const wait = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
    return Number.isNaN(wait) ? undefined : Math.max(0, wait);
  }

  /** All that the provider said, to search in. */
  get facts(): string {
    return `${this.error.type} ${this.message} ${JSON.stringify(this.error.details ?? '')}`;
  }
}

/** Statuses of the Messages API's error types, for errors in mid-stream. */
const STATUSES: Record<string, number> = { invalid_request_error: 400, rate_limit_error: 429 };

const BAD_KEY = /authentication_error|API_KEY_INVALID|API key (?:not valid|expired)/i;
const NO_CREDIT = /billing_error|credit balance|spend_limit_reached|API usage limits|PerDay/;
const TOO_LONG =
  /prompt is too long|exceed.{0,40}context|context.{0,40}exceed|input token count.{0,40}exceeds/i;
/** Something in an earlier turn is refused, and would be again in every later request. */
const BAD_HISTORY = /signature|`thinking`|\bimage/i;

function quoted(message: string): string {
  const line = message.replace(/\s+/g, ' ').trim();
  return line && ` It said: “${line.length > 300 ? `${line.slice(0, 300)}…` : line}”`;
}

function overQuota({ message, error: { resets = 0 } }: Failure): ModelError {
  const when = new Date(resets * 1000).toLocaleString('en-GB', {
    weekday: 'long',
    day: 'numeric',
    month: 'long',
    hour: '2-digit',
    minute: '2-digit'
  });
  return new ModelError(
    'rejected',
    `${message} It starts again on ${when}, your time. Your work is kept: go on then, ask your administrator for more, or use the built-in analyst, which needs no tokens.`
  );
}

/**
 * What to tell the user if no later attempt succeeds. Only an `unavailable` request is worth
 * sending again.
 */
export function explain(failure: Failure, { provider, endpoint, hub }: ProviderSetup): ModelError {
  const { code = STATUSES[failure.error.type] ?? 500, type } = failure.error;
  const { facts } = failure;
  const service = `The model service at ${endpoint}`;
  const said = quoted(failure.message);

  if (failure.source === 'server' && code < 500) {
    return new ModelError(
      code === 413 ? 'overflow' : 'rejected',
      code === 413
        ? 'The Jupyter server refused the request to the model as too large. Ask its administrator to raise the limit on request size.'
        : `The Jupyter server refused the request to the model (status ${code}). Reload the page and sign in again. If that does not help, ask its administrator whether you may use models.`
    );
  }
  if (failure.source !== 'provider') {
    return new ModelError(
      'unavailable',
      `The connection to the model at ${endpoint} kept breaking off before its reply was complete. Check your network and that Jupyter is still running, then try again.`
    );
  }
  if (type === 'muse_setup') return new ModelError('rejected', failure.message);
  if (type === 'muse_quota') return overQuota(failure);
  if (type === 'muse_hub_unreachable') {
    return new ModelError(
      'unavailable',
      `Your organisation's JupyterHub did not pass the request on to the model (${failure.message}). Try again in a few minutes, and tell your administrator if this goes on.`
    );
  }
  if (hub && ([401, 402, 403].includes(code) || NO_CREDIT.test(facts) || BAD_KEY.test(facts))) {
    return new ModelError(
      'key',
      `${service} no longer accepts your organisation's ${NAMES[provider]} key, or its credit is used up. Tell your administrator.${said}`
    );
  }
  if (type === 'muse_unreachable') {
    return new ModelError(
      'unavailable',
      `${service} did not answer (${failure.message}). Check the Jupyter server's network connection or, for a local model, that its server is running. Then try again.`
    );
  }
  if (code === 402 || NO_CREDIT.test(facts)) {
    return new ModelError(
      'key',
      `The account behind the ${NAMES[provider]} key has used up its credit or its quota. Add credit or raise the limit on the provider's website, then try again.${said}`
    );
  }
  if (code === 401 || code === 403 || BAD_KEY.test(facts)) {
    return new ModelError(
      'key',
      `${service} rejected the key. Set up the model again with a valid key, or ask your administrator to.${said}`
    );
  }
  if (code === 413 || (code !== 429 && TOO_LONG.test(facts))) {
    return new ModelError(
      'overflow',
      `The work so far is more than this model can read at once. Choose a model with a larger context window or, for a local model, start its server with a larger one.${said}`
    );
  }
  if (code === 429) {
    const minutes = Math.ceil((failure.wait ?? 0) / 60_000);
    return new ModelError(
      'unavailable',
      `${service} is limiting how fast this key may be used. Wait ${minutes > 1 ? `${minutes} minutes` : 'a minute'}, then try again.`
    );
  }
  if (code === 408 || code >= 500) {
    return new ModelError(
      'unavailable',
      `${service} is overloaded or out of order. Wait a few minutes and try again, or choose another model.${said}`
    );
  }
  if (code === 404 || code < 400) {
    return new ModelError(
      'rejected',
      `${service} does not offer this model, or is not the right address. Choose another model, or set up the model again with the right address.${said}`
    );
  }
  if (BAD_HISTORY.test(facts)) {
    return new ModelError(
      'history',
      `${service} no longer accepts an earlier part of this conversation. Try again with another model.${said}`
    );
  }
  return new ModelError(
    'rejected',
    `${service} turned the request down. Try again with another model.${said}`
  );
}
