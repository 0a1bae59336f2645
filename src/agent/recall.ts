import type { Planning } from './context';

/** What `measure` gave earlier in this run, if `key`, which names all that it rests on, is the same. */
export async function recall<T>(
  { measured }: Planning,
  key: readonly unknown[],
  measure: () => Promise<T>
): Promise<T> {
  const name = JSON.stringify(key.map(part => (part instanceof Map ? [...part] : part)));
  const earlier = measured?.get(name);
  if (earlier !== undefined) return JSON.parse(earlier) as T;
  const result = await measure();
  measured?.set(name, JSON.stringify(result));
  return result;
}
