export interface FileVersion {
  /** The path inside the folder, with forward slashes. */
  readonly name: string;
  readonly hash: string;
  readonly size: number;
}

export interface TextPage {
  readonly text: string;
  /** The file's size in bytes. */
  readonly size: number;
  /** The offset of the next page, or null at the end. */
  readonly next: number | null;
}

/** Files as the kernel sees them. Paths are relative to its working directory. */
export interface Files {
  /**
   * The notebook's folder: empty, unless a cell has changed the working directory. Given a run and
   * its folder from the server's root, the kernel first follows a notebook that has moved.
   */
  home(run?: { id: string; folder: string }): Promise<string>;
  exists(path: string): Promise<boolean>;
  /** Reads about `limit` bytes of UTF-8 text from byte `offset`. */
  readText(path: string, offset: number, limit: number): Promise<TextPage>;
  /** Reads a whole file as base64. */
  readBase64(path: string): Promise<string>;
  writeText(path: string, text: string): Promise<void>;
  /** Lists a run's files, and keeps each new version under `history/` within the size budget. */
  snapshot(runDir: string): Promise<FileVersion[]>;
  /** Moves a run's files into its `history/`. */
  retire(runDir: string, names: readonly string[]): Promise<void>;
  /** Puts versions from a run's `history/` back. Returns the names of those that it could not. */
  bringBack(runDir: string, files: readonly FileVersion[]): Promise<string[]>;
}
