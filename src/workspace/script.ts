import { type Cell, isMeantToFail } from './notebook';

/** `# %%` as editors write it, or `# In[3]:` as Jupyter exports it. */
const SEPARATOR = /^#\s*(?:%%(?:\s.*)?|In\s?\[[\d *]*\]:?\s*)$/;

/** A cell of a script, and the line of the script on which it starts, from 1. */
export interface ScriptCell extends Cell {
  readonly firstLine: number;
}

/**
 * The cells of a Python script. With no separators it is one cell. An export's counts are left
 * out: a script has no outputs, and runs from top to bottom.
 */
export function scriptCells(script: string): ScriptCell[] {
  const chunks = [{ lines: [] as string[], separator: '', firstLine: 1 }];
  script.split(/\r\n?|\n/).forEach((line, index) => {
    const current = chunks.at(-1)!;
    if (SEPARATOR.test(line)) {
      chunks.push({ lines: [], separator: line, firstLine: index + 2 });
    } else if (current.lines.length > 0 || line.trim()) {
      current.lines.push(line);
    } else {
      current.firstLine++;
    }
  });
  return chunks
    .filter((chunk, index) => index > 0 || chunk.lines.length > 0)
    .map(({ lines, separator, firstLine }, index) => {
      const markdown = /\[(markdown|md)\]/.test(separator);
      return {
        id: `cell-${index}`,
        type: markdown ? 'markdown' : 'code',
        source: (markdown ? lines.map(line => line.replace(/^# ?/, '')) : lines)
          .join('\n')
          .trimEnd(),
        outputs: [],
        executionCount: null,
        // Jupytext writes a cell's tags as `# %% tags=["a", "b"]`.
        meantToFail: isMeantToFail(/\btags=\[(.*?)\]/.exec(separator)?.[1]?.match(/[\w-]+/g)),
        firstLine
      };
    });
}
