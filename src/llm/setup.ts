import type { ProviderId } from '../trace/events';

export type Approval = 'cell' | 'stage' | 'serious-warning';

/** The part of the administrator's policy that the server cannot apply by itself. */
export interface Policy {
  /** `id` or `provider/id`, or empty. */
  readonly defaults: Record<'agent' | 'summary', string>;
  readonly requiredApprovals: readonly Approval[];
}

/** A key and the endpoint that it is bound to, as far as the page may know them. */
export interface Source {
  readonly source: 'user' | 'administrator' | 'environment';
  readonly endpoint: string;
  readonly hasKey: boolean;
  readonly hub: boolean;
  /** Why it cannot be used, or empty. */
  readonly problem: string;
}

export interface ProviderState {
  readonly provider: ProviderId;
  /** Where a key goes if it is given with no address. */
  readonly endpoint: string;
  /** What the user may set. `address` includes a key. */
  readonly may: 'nothing' | 'key' | 'address';
  /** Whether the server keeps something of the user's, allowed or not. */
  readonly saved: boolean;
  /** The first is in use, and the next would be without it. */
  readonly sources: readonly Source[];
}

export interface SetupState {
  readonly providers: readonly ProviderState[];
  /** Patterns. With none, every model is allowed. */
  readonly allowedModels: readonly string[];
  /** In megabytes. */
  readonly snapshotMemory: number | null;
}

/** The server's set-up of models. Each throws a MuseError. */
export interface Setup {
  policy(): Promise<Policy>;
  describe(): Promise<SetupState>;
  /** Replaces the user's key and address together. Either may be empty. */
  handOver(provider: ProviderId, given: { key: string; address: string }): Promise<void>;
  remove(provider: ProviderId): Promise<void>;
}

export const PROVIDER_NAMES: Record<ProviderId, string> = { anthropic: 'Claude', gemini: 'Gemini' };

/** Whether a message tells of something that setting up a model mends. */
export function asksForModel(message: string): boolean {
  return /needs? a model|set up (a|the) model|set one up|a model set up/i.test(message);
}
