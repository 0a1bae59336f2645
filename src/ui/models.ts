import type { Catalog, ModelInfo, ProviderSetup } from '../llm/model';
import type { Policy } from '../llm/setup';
import { messageOf } from '../trace/errors';
import { Store } from './store';

interface Listing {
  /** Absent until the Jupyter server has answered. */
  readonly providers?: readonly ProviderSetup[];
  readonly policy?: Policy;
  readonly phase: 'unasked' | 'listing' | 'listed';
  readonly models: readonly ModelInfo[];
  readonly preferred?: ModelInfo;
  readonly problems: readonly string[];
}

/** The models on offer. No provider is called before `list`. */
export class Models extends Store<Listing> {
  private listing?: Promise<void>;
  /** Counts the requests, so that a slow answer about an earlier set-up is dropped. */
  private asked = 0;

  constructor(readonly catalog: Catalog) {
    super({ phase: 'unasked', models: [], problems: [] });
    void this.reset();
  }

  /** Forgets what was listed, and asks the Jupyter server what is set up now. */
  async reset(): Promise<void> {
    const asked = ++this.asked;
    this.listing = undefined;
    this.set({
      providers: undefined,
      phase: 'unasked',
      models: [],
      preferred: undefined,
      problems: []
    });
    try {
      const [providers, policy] = await Promise.all([
        this.catalog.providers(),
        this.catalog.setup.policy()
      ]);
      this.set(asked === this.asked ? { providers, policy } : { policy });
    } catch (error) {
      if (asked === this.asked) this.set({ providers: [], problems: [messageOf(error)] });
    }
  }

  list(): Promise<void> {
    return (this.listing ??= this.ask());
  }

  retry(): Promise<void> {
    return (this.listing = this.ask());
  }

  private async ask(): Promise<void> {
    const asked = ++this.asked;
    this.set({ phase: 'listing' });
    const problems = new Set<string>();
    const failed = (error: unknown): undefined => void problems.add(messageOf(error));
    const providers = (await this.catalog.providers().catch(failed)) ?? [];
    if (asked === this.asked) this.set({ providers });
    const lists = await Promise.all(
      providers.map(({ provider }) => this.catalog.list(provider).catch(failed))
    );
    const models = lists.flatMap(list => list ?? []);
    const preferred =
      models.length > 0 ? await this.catalog.preferred('agent').catch(failed) : undefined;
    if (asked !== this.asked) return this.list();
    this.set({ phase: 'listed', models, preferred, problems: [...problems] });
  }
}
