import { MuseError } from '../trace/errors';
import type { ProviderId } from '../trace/events';
import type { ListOffers, Offer } from './adapter';
import { ModelError, type Catalog, type ModelInfo, type Proxy } from './model';
import { openModel } from './open';
import { PATIENCE, withRetries, type Route } from './retry';

const ADAPTERS: Record<ProviderId, () => Promise<{ listOffers: ListOffers }>> = {
  anthropic: () => import('./claude'),
  gemini: () => import('./gemini')
};

const FIRST_CHOICE = { agent: 'anthropic', summary: 'gemini' } as const;

const GREETING = {
  system: 'This is a test of the connection.',
  tools: [],
  turns: [{ role: 'user', parts: [{ type: 'text', text: 'Reply with the one word OK.' }] }]
} as const;

type Role = keyof typeof FIRST_CHOICE;

interface Listing {
  readonly route: Route;
  readonly offers: readonly Offer[];
}

class NoOffers extends ModelError {}

export function createCatalog(proxy: Proxy, patience = PATIENCE): Catalog {
  const listings = new Map<ProviderId, { endpoint: string; listed: Promise<Listing> }>();
  // Someone is waiting to choose a model.
  const brief = { ...patience, waits: patience.waits.slice(0, 2) };

  async function load(route: Route): Promise<Listing> {
    const { listOffers } = await ADAPTERS[route.setup.provider]();
    const { signal } = new AbortController();
    const offers = await withRetries({ ...route, patience: brief }, signal, listOffers);
    if (offers.length === 0) {
      throw new NoOffers(
        'rejected',
        `The model service at ${route.setup.endpoint} lists no model that can hold a conversation, or none that your administrator allows. For a local server, load a chat model. Then try again.`
      );
    }
    return { route, offers };
  }

  /** The endpoint is asked for each time, since another tab may have changed it. */
  async function listing(provider: ProviderId): Promise<Listing> {
    const setup = (await proxy.providers()).find(each => each.provider === provider);
    if (!setup) {
      throw new ModelError(
        'key',
        'The Jupyter server has no key for this model. Set up the model again, or choose another.'
      );
    }
    const known = listings.get(provider);
    if (known?.endpoint === setup.endpoint) return known.listed;
    const listed = load({ proxy, setup, patience });
    listings.set(provider, { endpoint: setup.endpoint, listed });
    listed.catch(() => listings.delete(provider));
    return listed;
  }

  async function list(provider: ProviderId): Promise<ModelInfo[]> {
    return (await listing(provider)).offers.map(offer => offer.info);
  }

  async function listAll(): Promise<{ models: ModelInfo[]; failures: unknown[] }> {
    const setups = await proxy.providers();
    const lists = await Promise.allSettled(setups.map(setup => list(setup.provider)));
    return {
      models: lists.flatMap(each => (each.status === 'fulfilled' ? each.value : [])),
      failures: lists.flatMap(each => (each.status === 'rejected' ? [each.reason] : []))
    };
  }

  return {
    providers: () => proxy.providers(),
    list,

    setup: {
      ...proxy.setup,
      handOver: (provider, given) =>
        proxy.setup.handOver(provider, given).finally(() => listings.delete(provider)),
      remove: provider => proxy.setup.remove(provider).finally(() => listings.delete(provider))
    },

    async test(provider, signal) {
      listings.delete(provider);
      const { route, offers } = await listing(provider);
      const { defaults } = await proxy.setup.policy();
      const offer =
        offers.find(({ info }) => isCalled(info, defaults.agent)) ?? best(offers, 'agent');
      // A list is given without credit, and by a local server without its key.
      await openModel(offer, { ...route, patience: brief }).reply(GREETING, { signal });
      return offer.info;
    },

    async preferred(role) {
      const providers = (await proxy.providers()).map(each => each.provider);
      if (providers.length === 0) return undefined;
      const name = (await proxy.setup.policy()).defaults[role];
      const named = name && (await listAll()).models.find(model => isCalled(model, name));
      if (named) return named;
      const first = providers.find(each => each === FIRST_CHOICE[role]) ?? providers[0]!;
      const other = providers.find(each => each !== first);
      // The administrator may allow the models of only one.
      const { offers } = await listing(first).catch((error: unknown) => {
        if (other && error instanceof NoOffers) return listing(other);
        throw error;
      });
      return best(offers, role).info;
    },

    async find(name) {
      const { models, failures } = await listAll();
      const found = models.find(model => isCalled(model, name));
      if (found) return found;
      const failed = failures.find(each => models.length === 0 || !(each instanceof NoOffers));
      if (failed) throw failed;
      throw new MuseError(
        models.length === 0
          ? `The model “${name}” cannot be used, because no provider is set up. Set up a model in MUSE's panel, or with MUSE_ANTHROPIC_API_KEY or MUSE_GEMINI_API_KEY, or use the built-in analyst.`
          : `There is no model called “${name}”. Choose one of: ${models.map(model => model.id).join(', ')}.`
      );
    },

    async open({ provider, id }) {
      const { route, offers } = await listing(provider);
      const offer = offers.find(each => each.info.id === id);
      if (offer) return openModel(offer, route);
      listings.delete(provider);
      throw new ModelError(
        'rejected',
        `The model service at ${route.setup.endpoint} no longer offers “${id}”. Choose another model.`
      );
    }
  };
}

function isCalled({ provider, id }: ModelInfo, name: string): boolean {
  return name === id || name === `${provider}/${id}`;
}

function best(offers: readonly Offer[], role: Role): Offer {
  return offers.reduce((most, offer) => (beats(offer.fit[role], most.fit[role]) ? offer : most));
}

function beats(fit: readonly number[], other: readonly number[]): boolean {
  const at = fit.findIndex((value, index) => value !== other[index]);
  return at >= 0 && fit[at]! > other[at]!;
}
