// Sets the checkout up, and runs the paper's six tasks. Arguments go to benchmarks/tasks.py.
import { python, run } from './environment.mjs';
import { install } from './install.mjs';

await install('analysis');
await run(python, 'benchmarks/tasks.py', ...process.argv.slice(2));
