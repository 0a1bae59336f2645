import type { Catalog, ModelInfo } from '../llm/model';
import type { Host } from './host';

/** The model that words the cards and judges the stages, if there is one. */
export async function reviewer({ server, settings }: Host): Promise<ModelInfo | undefined> {
  const name = settings().summaryModel;
  if (name === 'none') return undefined;
  return name ? server.catalog.find(name) : server.catalog.preferred('summary');
}

/** Where the server sends a model's requests. */
export async function hostOf(catalog: Catalog, { provider }: ModelInfo): Promise<string> {
  const setups = await catalog.providers();
  return new URL(setups.find(setup => setup.provider === provider)!.endpoint).host;
}
