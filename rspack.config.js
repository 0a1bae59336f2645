module.exports = {
  module: {
    rules: [
      { test: /\.py$/, type: 'asset/source' },
      // The exported report carries its styles inside it.
      {
        test: /\.css$/,
        issuer: /[\\/]ui[\\/]share[\\/]/,
        enforce: 'post',
        loader: require.resolve('./scripts/text-loader.js')
      },
      { test: /\.wasm$/, type: 'asset/resource' }
    ]
  }
};
