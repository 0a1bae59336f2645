import type { Catalog, ModelInfo, ProviderSetup } from '../llm/model';
import { messageOf } from '../trace/errors';
import { Store } from './store';

interface Listing {
  /** Absent until the Jupyter server has answered. */
  readonly providers?: readonly ProviderSetup[];
  readonly phase: 'unasked' | 'listing' | 'listed';
  readonly models: readonly ModelInfo[];
  readonly preferred?: ModelInfo;
  readonly problems: readonly string[];
}

/** The models on offer. No provider is called before `list`. */
export class Models extends Store<Listing> {
  private listing?: Promise<void>;

  constructor(private readonly catalog: Catalog) {
    super({ phase: 'unasked', models: [], problems: [] });
    catalog.providers().then(
      providers => this.set({ providers }),
      error => this.set({ providers: [], problems: [messageOf(error)] })
    );
  }

  list(): Promise<void> {
    return (this.listing ??= this.ask());
  }

  retry(): Promise<void> {
    return (this.listing = this.ask());
  }

  private async ask(): Promise<void> {
    this.set({ phase: 'listing' });
    const problems = new Set<string>();
    const failed = (error: unknown): undefined => void problems.add(messageOf(error));
    const providers = (await this.catalog.providers().catch(failed)) ?? [];
    const lists = await Promise.all(
      providers.map(({ provider }) => this.catalog.list(provider).catch(failed))
    );
    const models = lists.flatMap(list => list ?? []);
    const preferred =
      models.length > 0 ? await this.catalog.preferred('agent').catch(failed) : undefined;
    this.set({ phase: 'listed', providers, models, preferred, problems: [...problems] });
  }
}
