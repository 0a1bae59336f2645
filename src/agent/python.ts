export type PythonValue =
  string | number | boolean | null | readonly PythonValue[] | ReadonlyMap<PythonValue, PythonValue>;

/** Invisible characters are spelt out, so that the code shows what it does. */
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\u00a0]/gu;

/** A Python literal. Any text, such as a column name, stays data. A Map becomes a dict. */
export function literal(value: PythonValue): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'number') return Number.isFinite(value) ? `${value}` : `float("${value}")`;
  if (typeof value === 'string') {
    return (
      JSON.stringify(value)
        .replace(INVISIBLE, character => {
          const code = character.codePointAt(0)!.toString(16);
          return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
        })
        // Data must not read as a marker that ends the stage.
        .replaceAll('[STEP_COMPLETE', '\\x5bSTEP_COMPLETE')
    );
  }
  if (value instanceof Map) {
    return `{${[...value].map(([key, item]) => `${literal(key)}: ${literal(item)}`).join(', ')}}`;
  }
  return `[${(value as readonly PythonValue[]).map(literal).join(', ')}]`;
}

/** The cell that MUSE itself puts at the start of a run. */
export function setupSource(runDir: string): string {
  return `from pathlib import Path\n\nRUN_DIR = Path(${literal(runDir)})\nRUN_DIR.mkdir(exist_ok=True)`;
}
