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

interface Listing {
  readonly route: Route;
  readonly offers: readonly Offer[];
}

export function createCatalog(proxy: Proxy, patience = PATIENCE): Catalog {
  const listings = new Map<ProviderId, Promise<Listing>>();

  async function load(provider: ProviderId): Promise<Listing> {
    const setup = (await proxy.providers()).find(each => each.provider === provider);
    if (!setup) {
      throw new ModelError(
        'key',
        `The Jupyter server has no key for this model. Set MUSE_${provider.toUpperCase()}_API_KEY and restart Jupyter, or choose another model.`
      );
    }
    const { listOffers } = await ADAPTERS[provider]();
    // Someone is waiting to choose a model, and cannot stop this.
    const brief = { ...patience, waits: patience.waits.slice(0, 2) };
    const { signal } = new AbortController();
    const offers = await withRetries({ proxy, setup, patience: brief }, signal, listOffers);
    if (offers.length === 0) {
      throw new ModelError(
        'rejected',
        `The model service at ${setup.endpoint} lists no model that can hold a conversation. For a local server, load a chat model. Then try again.`
      );
    }
    return { route: { proxy, setup, patience }, offers };
  }

  function listing(provider: ProviderId): Promise<Listing> {
    let listed = listings.get(provider);
    if (!listed) {
      listed = load(provider);
      listings.set(provider, listed);
      listed.catch(() => listings.delete(provider));
    }
    return listed;
  }

  async function list(provider: ProviderId): Promise<ModelInfo[]> {
    return (await listing(provider)).offers.map(offer => offer.info);
  }

  return {
    providers: () => proxy.providers(),
    list,

    async preferred(role) {
      const setups = await proxy.providers();
      const setup = setups.find(each => each.provider === FIRST_CHOICE[role]) ?? setups[0];
      if (!setup) return undefined;
      const { offers } = await listing(setup.provider);
      return offers.reduce((best, offer) => (beats(offer.fit[role], best.fit[role]) ? offer : best))
        .info;
    },

    async find(name) {
      const setups = await proxy.providers();
      const lists = await Promise.allSettled(setups.map(setup => list(setup.provider)));
      const models = lists.flatMap(each => (each.status === 'fulfilled' ? each.value : []));
      const found = models.find(({ provider, id }) => name === id || name === `${provider}/${id}`);
      if (found) return found;
      const failed = lists.find(each => each.status === 'rejected');
      if (failed) throw failed.reason;
      throw new MuseError(
        setups.length === 0
          ? `The model “${name}” cannot be used, because no provider is set up. Set MUSE_ANTHROPIC_API_KEY or MUSE_GEMINI_API_KEY and start again, or use the built-in analyst.`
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

function beats(fit: readonly number[], other: readonly number[]): boolean {
  const at = fit.findIndex((value, index) => value !== other[index]);
  return at >= 0 && fit[at]! > other[at]!;
}
