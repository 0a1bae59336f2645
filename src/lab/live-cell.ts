import { isCodeCellModel, type ICellModel, type ICodeCellModel } from '@jupyterlab/cells';
import type * as nbformat from '@jupyterlab/nbformat';
import { JSONExt } from '@lumino/coreutils';
import { Signal } from '@lumino/signaling';
import { cellMetadataSchema, isMeantToFail, type Cell, type Output } from '../workspace/notebook';

const NO_OUTPUTS: readonly Output[] = [];

/** What must be added to `before` to get `after`, or undefined if something else has changed. */
function additions(before: readonly Output[], after: readonly Output[]): Output[] | undefined {
  const same = (index: number): boolean =>
    JSONExt.deepEqual(before[index] as never, after[index] as never);
  const last = before.length - 1;
  if (after.length <= last || !before.every((_, index) => index === last || same(index))) return;
  const rest = after.slice(before.length);
  if (last < 0 || same(last)) return rest;
  const [old, grown] = [before[last]!, after[last]!];
  if (old.output_type !== 'stream' || grown.output_type !== 'stream') return;
  if (old.name !== grown.name || !grown.text.startsWith(old.text)) return;
  return [{ ...grown, text: grown.text.slice(old.text.length) }, ...rest];
}

/** One cell of the live notebook: its snapshot, and the outputs that MUSE shows in it. */
export class LiveCell {
  private last?: Cell;
  private stale = true;
  private outputs?: readonly Output[];
  /** What `showOutputs` last wrote, until anything else changes the outputs. */
  private shown?: readonly Output[];

  constructor(
    readonly model: ICellModel,
    private readonly onChange: () => void
  ) {
    model.contentChanged.connect(this.changed, this);
    if (isCodeCellModel(model)) model.outputs.changed.connect(this.outputsChanged, this);
  }

  get snapshot(): Cell {
    if (this.last && !this.stale) return this.last;
    const { model, last } = this;
    const code = isCodeCellModel(model) ? model : undefined;
    const next: Cell = {
      id: model.id,
      type: model.type as Cell['type'],
      source: model.sharedModel.getSource(),
      outputs: (this.outputs ??= code ? this.readOutputs(code) : NO_OUTPUTS),
      executionCount: code?.executionCount ?? null,
      muse: cellMetadataSchema.safeParse(model.getMetadata('muse')).data,
      meantToFail: isMeantToFail(model.getMetadata('tags'))
    };
    // Folding a cell, say, changes the model but nothing in the snapshot.
    const same =
      last?.source === next.source &&
      last.outputs === next.outputs &&
      last.executionCount === next.executionCount &&
      last.meantToFail === next.meantToFail &&
      JSONExt.deepEqual(last.muse ?? null, next.muse ?? null);
    this.stale = false;
    return (this.last = same ? last : next);
  }

  /** Replaces only the part that differs, so that a cursor in the cell keeps its place. */
  setSource(source: string): void {
    // By code point: the shared text would corrupt a surrogate pair that is cut in two.
    const [old, next] = [[...this.model.sharedModel.getSource()], [...source]];
    const shorter = Math.min(old.length, next.length);
    let head = 0;
    let tail = 0;
    while (head < shorter && old[head] === next[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
    const offset = (count: number): number => old.slice(0, count).join('').length;
    const middle = next.slice(head, next.length - tail).join('');
    this.model.sharedModel.updateSource(offset(head), offset(old.length - tail), middle);
  }

  showOutputs(outputs: readonly Output[], count: number | null | 'running'): void {
    const { model } = this;
    if (!isCodeCellModel(model)) return;
    // Outputs that are put back belong to the source as it is. One that is running may have been edited.
    if (model.executionState !== 'running') Object.assign(model, { isDirty: false });
    const added = this.shown && additions(this.shown, outputs);
    if (!added) model.outputs.clear();
    model.trusted = false;
    // The server would sign a notebook whose cells claim trust, and trust it when next opened.
    if (model.getMetadata('trusted')) model.deleteMetadata('trusted');
    for (const output of added ?? outputs) model.outputs.add(output as nbformat.IOutput);
    this.shown = outputs.map(output => ({ ...output }));

    const state = count === 'running' ? 'running' : 'idle';
    model.executionCount = count === 'running' ? null : count;
    if (model.executionState !== state) model.executionState = state;
  }

  dispose(): void {
    Signal.disconnectReceiver(this);
  }

  private readOutputs({ outputs }: ICodeCellModel): readonly Output[] {
    // Text that is added to a stream is signalled by that stream alone.
    if (outputs.length > 0) {
      outputs.get(outputs.length - 1).streamText?.changed.connect(this.outputsChanged, this);
    }
    return outputs.length === 0 ? NO_OUTPUTS : (outputs.toJSON() as Output[]);
  }

  private outputsChanged(): void {
    this.outputs = this.shown = undefined;
    this.changed();
  }

  private changed(): void {
    this.stale = true;
    this.onChange();
  }
}
