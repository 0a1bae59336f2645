// Gives a file as text. It answers in the pitching phase, before the loaders that apply a stylesheet.
const fs = require('node:fs');

exports.pitch = function () {
  return `export default ${JSON.stringify(fs.readFileSync(this.resourcePath, 'utf8'))};`;
};
