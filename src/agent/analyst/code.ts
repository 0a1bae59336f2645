import { literal, type PythonValue } from '../python';

type Lines = string | false | null | undefined | readonly Lines[];

const WIDTH = 96;

/** Python source. Anything that is not text is left out, so a line can hang on a condition. */
export function lines(...parts: Lines[]): string {
  const flatten = (part: Lines): string[] =>
    typeof part === 'string' ? [part] : part ? part.flatMap(flatten) : [];
  return flatten(parts).join('\n');
}

/** `before`, a list or dict, and `after`: on one line if that fits, and else wrapped. */
export function wrapped(
  before: string,
  value: readonly PythonValue[] | ReadonlyMap<PythonValue, PythonValue>,
  after = ''
): string {
  const whole = `${before}${literal(value)}${after}`;
  if (whole.length <= WIDTH) return whole;
  const indent = /^ */.exec(before)![0];
  const isDict = value instanceof Map;
  const items = isDict
    ? [...value].map(([key, item]) => `${literal(key)}: ${literal(item)},`)
    : (value as readonly PythonValue[]).map(item => `${literal(item)},`);
  const rows: string[] = [];
  for (const item of items) {
    const fits = !isDict && rows.length > 0 && rows.at(-1)!.length + item.length < WIDTH;
    rows.push(fits ? `${rows.pop()} ${item}` : `${indent}    ${item}`);
  }
  return lines(before + (isDict ? '{' : '['), rows, indent + (isDict ? '}' : ']') + after);
}

/** `frame["name"]`. */
export function column(frame: string, name: string): string {
  return `${frame}[${literal(name)}]`;
}
