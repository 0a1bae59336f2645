import { MuseError, messageOf } from '../../trace/errors';
import { type Approval, Declined } from '../../verify/bench';
import { ABANDONED } from '../../workspace/kernel';
import type { Exchange, ScratchView } from '../inquiry-view';
import type { Note } from '../run';
import type { Archive, InquiryEvent } from './archive';

/** What is taken as agreed when nobody is there: what the command itself asked for. */
const ASKED_FOR: readonly Approval['topic'][] = ['consent', 'replay'];

const NOT_DONE: Record<Approval['topic'], string> = {
  consent: 'Nothing was sent to the model, since that was not agreed to.',
  replay: 'The cells were not run again, since that was not agreed to.',
  files: 'The code was not run, since that was not agreed to.',
  network: 'The code was kept from the network, since reaching it was not agreed to.',
  reading: 'That may show passwords or keys, and was not agreed to.'
};

/** One exchange of this page, while it goes on and afterwards. */
export class Task<View extends Exchange = Exchange> {
  private control = new AbortController();
  private reply?: (agreed: boolean) => void;
  private asking: Promise<unknown> = Promise.resolve();
  private kept = false;

  constructor(
    public view: View,
    private readonly archive: Archive,
    private readonly attended: boolean,
    private readonly onChange: () => void
  ) {}

  get signal(): AbortSignal {
    return this.control.signal;
  }

  /** Work that outlives its cancelling can no longer change what is shown. */
  update(
    changes:
      | Partial<View>
      | Partial<Pick<Exchange, 'status' | 'message' | 'approval' | 'cells' | 'tokens'>>
  ): void {
    if (!this.signal.aborted) this.set(changes);
  }

  record(event: InquiryEvent): void {
    const actor = event.type === 'asked' || event.type === 'check-started' ? 'user' : 'muse';
    this.keep(log => log.append(actor, event));
  }

  keep(note: Note): void {
    this.kept = true;
    this.archive.keep(note, error => this.set({ unkept: messageOf(error) }));
  }

  /** Shows a scratch cell, and gives the means to change it. It is stored once it has ended. */
  addCell(cell: ScratchView): (changes: Partial<ScratchView>) => void {
    const index = this.view.cells.length;
    this.update({ cells: [...this.view.cells, cell] });
    return changes => {
      if (!this.signal.aborted) this.changeCell(index, changes);
    };
  }

  /** Approvals are put to the user one at a time. */
  approve(approval: Approval): Promise<void> {
    const answered = this.asking.then(async () => {
      this.signal.throwIfAborted();
      let agreed = ASKED_FOR.includes(approval.topic);
      if (this.attended) {
        agreed = await new Promise<boolean>(resolve => {
          this.reply = resolve;
          this.update({ status: 'waiting', approval });
        });
      }
      this.signal.throwIfAborted();
      if (!agreed) throw new Declined(NOT_DONE[approval.topic]);
    });
    this.asking = answered.catch(() => undefined);
    return answered;
  }

  answer(agreed: boolean): void {
    const { reply } = this;
    if (!reply) return;
    this.reply = undefined;
    this.update({ status: 'working', approval: undefined });
    reply(agreed);
  }

  cancel(reason?: unknown): void {
    this.control.abort(reason);
    this.answer(false);
    if (this.view.status === 'choosing') this.set({ status: 'stopped' });
  }

  /** Does the work until it ends or is cancelled. `wrapUp` records what there is by then. */
  async perform(work: () => Promise<'choosing' | void>, wrapUp?: () => void): Promise<void> {
    const { signal } = (this.control = new AbortController());
    const cancelled = new Promise<never>((_, reject) =>
      signal.addEventListener('abort', () => reject(signal.reason))
    );
    this.set({ status: 'working', message: undefined });
    let ending: { status: 'done' | 'stopped' | 'failed'; message?: string } = { status: 'done' };
    try {
      if (await Promise.race([work(), cancelled])) {
        return this.set({ status: 'choosing', message: undefined });
      }
    } catch (error) {
      if (signal.reason === ABANDONED) return;
      ending = endingFor(error, signal);
    }
    this.cancel();
    this.view.cells.forEach(({ status }, index) => {
      if (status === 'running')
        this.changeCell(index, { status: 'stopped', reason: 'It was stopped.' });
    });
    wrapUp?.();
    const { id: exchange, tokens } = this.view;
    if (this.kept) this.record({ type: 'exchange-ended', exchange, tokens, ...ending });
    this.set({ message: undefined, approval: undefined, ...ending });
  }

  private changeCell(index: number, changes: Partial<ScratchView>): void {
    const cell = { ...this.view.cells[index]!, ...changes };
    this.set({ cells: this.view.cells.with(index, cell) });
    const { status, outputs } = cell;
    if (status === 'running') return;
    const exchange = this.view.id;
    this.keep(log =>
      log.append('muse', {
        ...cell,
        type: 'scratch',
        exchange,
        status,
        outputs: log.putBlob(outputs)
      })
    );
  }

  private set(changes: object): void {
    this.view = { ...this.view, ...changes };
    this.onChange();
  }
}

function endingFor(
  error: unknown,
  signal: AbortSignal
): { status: 'stopped' | 'failed'; message?: string } {
  if (signal.aborted) return { status: 'stopped' };
  if (error instanceof Declined) return { status: 'stopped', message: error.message };
  const message =
    error instanceof MuseError
      ? error.message
      : `MUSE met an error that it did not expect (${messageOf(error)}). Nothing was changed.`;
  return { status: 'failed', message };
}
