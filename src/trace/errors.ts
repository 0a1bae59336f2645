/** A failure whose message is written for the user: it names the cause and the next step. */
export class MuseError extends Error {
  override name = 'MuseError';
}

/** The server, the kernel, the connection or the disk has failed, which no agent can mend. */
export class Outage extends MuseError {}

/** `cause` is the system's own words. */
export function cannotWrite(cause: string): Outage {
  return new Outage(
    `MUSE cannot write in the notebook's folder (${cause}). Free some space, or get permission to write there, and then try again. Keep this tab open until then.`
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's words, if this Python error says that a disk is full or cannot be written to. */
export function diskFault(error: string): string | undefined {
  return /\[Errno (?:13|27|28|30|69|122)\] ([^:]+)/.exec(error)?.[1];
}
