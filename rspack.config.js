module.exports = {
  module: {
    rules: [
      { test: /\.py$/, type: 'asset/source' },
      { test: /\.wasm$/, type: 'asset/resource' }
    ]
  }
};
