import { masked } from '../agent/observation';
import type { Catalog, Model, ModelInfo } from '../llm/model';
import { KernelLost } from '../workspace/kernel';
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
  const { endpoint, hub } = setups.find(setup => setup.provider === provider)!;
  return new URL(endpoint).host + (hub ? " (through your organisation's JupyterHub)" : '');
}

/** Opens the reviewer so that what it is sent passes the kernel's masking too, if there is a kernel. */
export async function openReviewer({ server, kernel }: Host, chosen: ModelInfo): Promise<Model> {
  const model = await server.catalog.open(chosen);
  return {
    info: model.info,
    reply: (conversation, options) => model.reply(conversation, options),
    async json(request, signal) {
      const prompt = await masked({ kernel, signal }, request.prompt).catch((error: unknown) => {
        if (error instanceof KernelLost) return request.prompt;
        throw error;
      });
      return model.json({ ...request, prompt }, signal);
    }
  };
}
