import type { Output } from './notebook';

/** A kernel's message about a cell's output. */
export interface OutputMessage {
  readonly type: string;
  readonly content: Record<string, unknown>;
}

/** Turns a cell's output messages into the outputs that a notebook stores. */
export class OutputCollector {
  outputs: readonly Output[] = [];
  private clearBeforeNext = false;
  private displays = new Map<string, number[]>();

  /** Returns whether the outputs changed. Outputs that did not keep their identity. */
  add({ type, content }: OutputMessage): boolean {
    const { transient, ...fields } = content;
    const displayId = (transient as { display_id?: string } | undefined)?.display_id;
    if (type === 'clear_output') {
      this.clearBeforeNext = true;
      if (!content.wait) this.clear();
      return !content.wait;
    }
    if (type === 'update_display_data') {
      const places = this.displays.get(displayId ?? '') ?? [];
      const { data, metadata } = fields;
      this.outputs = this.outputs.map((output, index) =>
        places.includes(index) ? ({ ...output, data, metadata } as Output) : output
      );
      return places.length > 0;
    }
    if (!['stream', 'display_data', 'execute_result', 'error'].includes(type)) return false;
    if (this.clearBeforeNext) this.clear();
    const output = { output_type: type, ...fields } as Output;
    const last = this.outputs.at(-1);
    if (output.output_type === 'stream' && last?.output_type === 'stream') {
      if (last.name === output.name) {
        this.outputs = this.outputs.with(-1, { ...last, text: last.text + output.text });
        return true;
      }
    }
    if (displayId) {
      this.displays.set(displayId, [...(this.displays.get(displayId) ?? []), this.outputs.length]);
    }
    this.outputs = [...this.outputs, output];
    return true;
  }

  private clear(): void {
    this.outputs = [];
    this.displays.clear();
    this.clearBeforeNext = false;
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
