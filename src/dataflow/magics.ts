import type { Magic } from './ast';

const CELL_MAGIC = /^\s*%%(\w+).*/;
const PYTHON_BODIES = /^(time|timeit|capture|prun|debug|memit|px)$/;

/** A magic, a shell command, `x = !ls` or a request for help, where a statement could start. */
const LINE_MAGIC =
  /([ \t]*(?:[\w([][\w.,()[\] \t]*=[ \t]*(?=[!%]))?)((?:[!%?]|(?:pip3?|conda|mamba) +install |cd +[\w~/"']|[\w.*]+\?\??[ \t]*$)(?:\\\r?\n|.)*)/my;
const MAY_HAVE_MAGIC = /^[ \t]*(?:[!%?]|pip|conda|mamba|cd )|=[ \t]*[!%]|\?[ \t]*$/m;

/** What decides whether the next line starts a statement. */
const TOKEN =
  /#.*|("""|''')(?:\\[^]|(?!\1)[^\\])*\1?|(["'])(?:\\[^]|(?!\2)[^\\\n])*\2?|\\\r?\n|[()[\]{}\n]/g;

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/**
 * A cell as plain Python, with every offset and line unchanged. A magic becomes the digit 0, which
 * keeps its block or assignment valid, and is told from a real 0 by the source at that offset.
 */
export function maskMagics(source: string): { python: string; magics: Magic[] } {
  const magics: Magic[] = [];
  if (!MAY_HAVE_MAGIC.test(source)) return { python: source, magics };

  let python = '';
  let line = 1;
  const emit = (text: string): void => {
    python += text;
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) line++;
  };

  const header = CELL_MAGIC.exec(source);
  if (header) {
    emit(blank(header[0]));
    magics.push({ line, text: header[0].trim() });
    if (!PYTHON_BODIES.test(header[1]!)) return { python: blank(source), magics };
  }

  let at = python.length;
  let depth = 0;
  let atStatement = true;
  for (;;) {
    LINE_MAGIC.lastIndex = at;
    const magic = atStatement && LINE_MAGIC.exec(source);
    if (magic) {
      const [, before = '', text = ''] = magic;
      const timed = /^%time +/.exec(text)?.[0];
      emit(source.slice(python.length, at) + before);
      if (!timed) magics.push({ line, text: text.trim() });
      // What `%time` runs is Python, and stays.
      const filler = !timed ? '0' : before.includes('=') ? '' : '0;';
      emit(filler + blank(timed ?? text).slice(filler.length));
      at = python.length;
    }
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(source)?.[0];
    if (token === undefined) break;
    at = TOKEN.lastIndex;
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth = Math.max(0, depth - 1);
    atStatement = token === '\n' && depth === 0;
  }
  return { python: python + source.slice(python.length), magics };
}
