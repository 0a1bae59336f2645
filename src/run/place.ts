/** A notebook's folder, with its last slash, and its name without the extension. */
export function placeOf(path: string): { parent: string; name: string } {
  const [, parent = '', name = ''] = /^(.*?)([^/]*?)(?:\.ipynb)?$/.exec(path)!;
  return { parent, name };
}
