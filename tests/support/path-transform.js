module.exports = { process: (_, path) => ({ code: `module.exports = ${JSON.stringify(path)};` }) };
