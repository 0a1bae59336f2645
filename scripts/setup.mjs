// Sets the checkout up for development: all that the tests, linters and benchmarks need.
import { install } from './install.mjs';

await install('analysis', 'dev');
