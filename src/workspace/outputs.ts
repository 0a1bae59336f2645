import { LIMITS, OUTPUT_CUT } from '../trace/limits';
import type { MimeBundle, Output } from './notebook';

/** A kernel's message about a cell's output. */
export interface OutputMessage {
  readonly type: string;
  readonly content: Record<string, unknown>;
}

const CUT: Output = { output_type: 'stream', name: 'stderr', text: `\n${OUTPUT_CUT}\n` };

function lengthOf(data: MimeBundle = {}): number {
  const forms = Object.values(data);
  return forms.reduce<number>(
    (sum, form) => sum + (typeof form === 'string' ? form : JSON.stringify(form)).length,
    0
  );
}

/** Turns a cell's output messages into the outputs that a notebook stores, up to the limits. */
export class OutputCollector {
  private all: Output[] = [];
  private snapshot?: readonly Output[];
  private length = 0;
  private cut = false;
  private clearBeforeNext = false;
  private readonly displays = new Map<string, number[]>();

  /** Outputs that have not changed keep their identity. */
  get outputs(): readonly Output[] {
    return (this.snapshot ??= [...this.all]);
  }

  /** Returns whether the outputs changed. */
  add(message: OutputMessage): boolean {
    const changed = this.apply(message);
    if (changed) this.snapshot = undefined;
    return changed;
  }

  private apply({ type, content }: OutputMessage): boolean {
    const { transient, ...fields } = content;
    const displayId = (transient as { display_id?: string } | undefined)?.display_id;
    if (type === 'clear_output') {
      this.clearBeforeNext = true;
      if (!content.wait) this.clear();
      return !content.wait;
    }
    if (type === 'update_display_data') return this.update(displayId ?? '', fields);
    if (!['stream', 'display_data', 'execute_result', 'error'].includes(type)) return false;
    if (this.clearBeforeNext) this.clear();
    const output = { output_type: type, ...fields } as Output;
    // An error says how the cell ended, so it is never left out.
    if (output.output_type === 'error') return this.all.push(output) > 0;
    if (this.cut) return false;
    const room = LIMITS.outputCharacters - this.length;
    const last = this.all.at(-1);
    if (output.output_type === 'stream') {
      const text = output.text.slice(0, room);
      this.length += output.text.length;
      if (last?.output_type === 'stream' && last.name === output.name) {
        this.all[this.all.length - 1] = { ...last, text: last.text + text };
      } else this.all.push({ ...output, text });
    } else {
      this.length += lengthOf(output.data);
      if (this.length <= LIMITS.outputCharacters) this.show(output, displayId);
    }
    this.cut = this.length > LIMITS.outputCharacters || this.all.length > LIMITS.outputs;
    if (this.cut) this.all.push(CUT);
    return true;
  }

  private show(output: Output, displayId?: string): void {
    if (displayId) {
      if (!this.displays.has(displayId)) this.displays.set(displayId, []);
      this.displays.get(displayId)!.push(this.all.length);
    }
    this.all.push(output);
  }

  private update(displayId: string, { data, metadata }: OutputMessage['content']): boolean {
    const places = this.displays.get(displayId) ?? [];
    for (const at of places) this.all[at] = { ...this.all[at], data, metadata } as Output;
    return places.length > 0;
  }

  private clear(): void {
    this.all = [];
    this.length = 0;
    this.displays.clear();
    this.cut = this.clearBeforeNext = false;
  }
}

export const IMAGE_TYPES = ['image/png', 'image/jpeg'];

/** Text as a terminal would leave it: no colours, and only the last state of a progress bar. */
function asShown(text: string): string {
  return (
    text
      // eslint-disable-next-line no-control-regex
      .replace(/\x1b\[[0-9;]*[A-Za-z]/g, '')
      .split('\n')
      .map(line => line.split('\r').findLast(part => part !== '') ?? '')
      .join('\n')
      .trimEnd()
  );
}

/** What a cell showed, as plain text. */
export function outputText(outputs: readonly Output[]): string {
  return outputs
    .map(output => {
      if (output.output_type === 'stream') return output.text;
      if (output.output_type === 'error') {
        return output.traceback.join('\n') || `${output.ename}: ${output.evalue}`;
      }
      if (IMAGE_TYPES.some(mime => mime in output.data)) return '[plot]';
      return String(output.data['text/markdown'] ?? output.data['text/plain'] ?? '');
    })
    .map(asShown)
    .filter(text => text !== '')
    .join('\n');
}

/** An output as a notebook file stores it, where multi-line text may be a list of lines and a field may be missing. */
export function joinOutput(stored: unknown): Output {
  const output = stored as Output;
  const join = (text: unknown): string => [text].flat().join('');
  if (output.output_type === 'stream') return { ...output, text: join(output.text) };
  if (output.output_type === 'error') return { ...output, traceback: output.traceback ?? [] };
  const forms = Object.entries(output.data ?? {}).map(([mime, value]) => [
    mime,
    mime.endsWith('json') ? value : join(value)
  ]);
  return { ...output, data: Object.fromEntries(forms) };
}
