import type { Language, TreeCursor } from 'web-tree-sitter';
import type { Span } from './ast';

/** A node of tree-sitter's tree, copied out of WebAssembly. */
export interface Syntax extends Span {
  readonly type: string;
  readonly children: readonly Syntax[];
  /** Its operators and keywords, each with the number of children before it. */
  readonly tokens: readonly { readonly text: string; readonly at: number }[];
}

/** Deeper code is left out, so that every walk of the tree can recurse. */
export const MAX_DEPTH = 200;
const IGNORED = /^(?:[()[\]{}.=;]|comment|line_continuation|string_end)$/;
const LEAVES = /^(?:identifier|integer|float|true|false|none|string_(start|content)|type)$/;
const NONE: never[] = [];

/**
 * Makes the function that copies a tree in one pass of a cursor. Each question put to the cursor is
 * a call into WebAssembly, so it asks the fewest: no fields, no lines, and no offsets of tokens.
 */
export function treeReader(language: Language): (cursor: TreeCursor, source: string) => Syntax {
  const roles = language.types.map((type, id) => {
    if (IGNORED.test(type)) return 'ignored';
    if (!language.nodeTypeIsNamed(id)) return 'token';
    return LEAVES.test(type) ? 'leaf' : 'branch';
  });

  return (cursor, source) => {
    // Nodes are met in the order in which they start, so the line only moves forward.
    let currentLine = 1;
    let nextBreak = source.indexOf('\n');

    const read = (id: number, depth: number): Syntax => {
      const start = cursor.startIndex;
      const end = cursor.endIndex;
      for (; nextBreak >= 0 && nextBreak < start; currentLine++) {
        nextBreak = source.indexOf('\n', nextBreak + 1);
      }
      const line = currentLine;
      const type = depth > MAX_DEPTH ? 'ERROR' : (language.types[id] ?? 'ERROR');
      if (roles[id] === 'leaf' || depth > MAX_DEPTH || !cursor.gotoFirstChild()) {
        return { type, start, end, line, children: NONE, tokens: NONE };
      }
      const children: Syntax[] = [];
      const tokens: { text: string; at: number }[] = [];
      do {
        const child = cursor.nodeTypeId;
        const role = roles[child];
        if (role === 'token') tokens.push({ text: language.types[child]!, at: children.length });
        else if (role !== 'ignored') children.push(read(child, depth + 1));
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
      return { type, start, end, line, children, tokens };
    };
    return read(cursor.nodeTypeId, 0);
  };
}
