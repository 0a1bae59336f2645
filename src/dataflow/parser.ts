import grammar from 'tree-sitter-python/tree-sitter-python.wasm';
import type { Parser } from 'web-tree-sitter';
import runtime from 'web-tree-sitter/web-tree-sitter.wasm';
import type { Module } from './ast';
import { maskMagics } from './magics';
import { readStatements } from './statements';
import { treeReader } from './syntax';

export interface PythonParser {
  /** Parses one cell, whatever it holds. A recent source gives the same object again. */
  parse(source: string): Module;
}

/** The characters of source whose trees are kept: about 2,000 long cells. */
const CACHE_SIZE = 2_000_000;

export interface CachingParser extends PythonParser {
  /** Lets go of the trees that it keeps. */
  forget(): void;
}

/** Turns what the bundler gives for a `.wasm` import into a URL or a path. */
type Locate = (asset: string) => string;

let loading: Promise<Parser> | undefined;

async function loadTreeSitter(locate: Locate): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  await Parser.init({ locateFile: () => locate(runtime) });
  return new Parser().setLanguage(await Language.load(locate(grammar)));
}

/** Each has its own cache. They share the WebAssembly, which is loaded once, or again if that failed. */
export async function loadParser(locate: Locate = asset => asset): Promise<CachingParser> {
  const parser = await (loading ??= loadTreeSitter(locate)).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  const readTree = treeReader(parser.language!);

  function parse(source: string): Module {
    const { python, magics } = maskMagics(source);
    const tree = parser.parse(python)!;
    const cursor = tree.walk();
    try {
      const body = readStatements(readTree(cursor, source), source);
      return { source, body, magics, hasError: tree.rootNode.hasError };
    } finally {
      cursor.delete();
      tree.delete();
    }
  }

  // In order of last use.
  const cache = new Map<string, Module>();
  let size = 0;
  return {
    parse(source) {
      const module = cache.get(source) ?? parse(source);
      if (!cache.delete(source)) size += source.length;
      cache.set(source, module);
      for (const oldest of cache.keys()) {
        if (size <= CACHE_SIZE) break;
        cache.delete(oldest);
        size -= oldest.length;
      }
      return module;
    },
    forget() {
      cache.clear();
      size = 0;
    }
  };
}
