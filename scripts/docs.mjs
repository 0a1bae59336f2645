// Writes docs/rules.md from the rules.
import fs from 'node:fs';
import { build } from 'esbuild';
import { root } from './environment.mjs';

const contents = `import { ruleReference } from './src/monitor/reference';
import { RULES } from './src/monitor/rules';
export default ruleReference(RULES);`;
const { outputFiles } = await build({
  stdin: { contents, resolveDir: root },
  bundle: true,
  format: 'esm',
  write: false
});
const code = Buffer.from(outputFiles[0].contents).toString('base64');
fs.writeFileSync('docs/rules.md', (await import(`data:text/javascript;base64,${code}`)).default);
