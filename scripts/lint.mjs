// Linters and formatters on all code, type checkers on the source. `--fix` rewrites instead.
import { run } from './environment.mjs';

if (process.argv.includes('--fix')) {
  run('prettier', '--write', '--log-level', 'warn', '.');
  run('ruff', 'check', '--fix', '.');
  run('ruff', 'format', '.');
} else {
  run('prettier', '--check', '.');
  run('eslint', '--max-warnings', '0', '.');
  run('tsc', '--noEmit');
  run('ruff', 'check', '.');
  run('ruff', 'format', '--check', '.');
  run('mypy');
}
