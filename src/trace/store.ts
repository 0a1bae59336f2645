/** The start of a trace that this user's server did not write. Its author cannot foresee `mark`. */
export interface Foreign {
  readonly lines: number;
  readonly mark: string;
}

/** One run's trace and blobs, as kept by the server. */
export interface TraceStore {
  /** The lines from line `from` on, without a torn last one, and whether a writer holds the run. */
  read(from: number): Promise<{ lines: string[]; leased: boolean; foreign?: Foreign | null }>;
  /** Takes or renews the lease. False if another writer holds it. */
  acquire(): Promise<boolean>;
  release(): Promise<void>;
  /** Appends lines, of which the first is line `from`. Fails without the lease. */
  append(from: number, lines: string[]): Promise<void>;
  /**
   * Stores JSON text as `blobs/<hash>` or `history/<name>.ipynb`, or any text as
   * `verify/muse_verify_<topic>.<py|json|md>`. Fails without the lease.
   */
  put(name: string, text: string): Promise<void>;
  /** What was put, or the answer to `beside/...`, for which see `peek`. */
  get(name: string): Promise<string>;
}
