/* global jest */
// jest runs no transform on a .wasm file, so each import is replaced by its path here.
for (const asset of [
  'tree-sitter-python/tree-sitter-python.wasm',
  'web-tree-sitter/web-tree-sitter.wasm'
]) {
  jest.doMock(asset, () => require.resolve(asset));
}
