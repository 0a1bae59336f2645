/** What the agent is doing at this moment. It is not recorded. */
export interface Activity {
  readonly doing: 'starting' | 'thinking' | 'running' | 'replaying' | 'tool';
  /** The step's title while a cell runs; otherwise the tool's name, or empty. */
  readonly subject: string;
  readonly cellId?: string;
  readonly since: number;
  /** The reply that is streaming in. */
  readonly text: string;
  readonly thinking: string;
}
