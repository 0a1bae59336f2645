// tree-sitter with Python's grammar, and nothing of MUSE.
import fs from 'node:fs';
import { Language, Parser } from 'web-tree-sitter';

await Parser.init();
const grammar = new URL(import.meta.resolve('tree-sitter-python/tree-sitter-python.wasm'));
const parser = new Parser().setLanguage(await Language.load(fs.readFileSync(grammar)));

/** Parses some code, and gives the number of characters that its tree reaches. */
export function parseBare(code) {
  const tree = parser.parse(code);
  const { endIndex } = tree.rootNode;
  tree.delete();
  return endIndex;
}
