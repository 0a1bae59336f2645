// Linters and formatters on all code, type checkers on the source. `--fix` rewrites instead.
import { run } from './environment.mjs';

if (process.argv.includes('--fix')) {
  await run('prettier', '--write', '--log-level', 'warn', '.');
  await run('ruff', 'check', '--fix', '.');
  await run('ruff', 'format', '.');
} else {
  await run('prettier', '--check', '.');
  await run('eslint', '--max-warnings', '0', '.');
  await run('tsc', '--noEmit');
  await run('ruff', 'check', '.');
  await run('ruff', 'format', '--check', '.');
  await run('mypy');
}
