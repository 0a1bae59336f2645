const jupyterlab = require('@jupyterlab/testutils/lib/jest-config')(__dirname);

const transform = {
  '\\.(py|md|svg|css)$': '<rootDir>/tests/support/text-transform.js',
  '\\.([jt]sx?|cjs)$': ['@swc/jest', { jsc: { target: 'es2022' } }]
};
const esModules =
  '@jupyterlab/translation|@noble|marked|htmlparser2|domelementtype|domhandler|domutils|dom-serializer|entities';
const common = {
  transform,
  roots: ['<rootDir>/src', '<rootDir>/tests'],
  setupFilesAfterEnv: ['<rootDir>/tests/support/wasm.js']
};
const inPage = '/tests/(ui|lab)/';

module.exports = {
  testTimeout: 60_000,
  // Each suite keeps about one core busy, with its server and kernel.
  maxWorkers: 2,
  projects: [
    {
      ...common,
      displayName: 'node',
      testEnvironment: 'node',
      testRegex: '/tests/.*\\.spec\\.ts$',
      testPathIgnorePatterns: [inPage],
      transformIgnorePatterns: [`/node_modules/(?!${esModules}).+\\.js$`]
    },
    {
      ...common,
      displayName: 'page',
      moduleNameMapper: jupyterlab.moduleNameMapper,
      resolver: jupyterlab.resolver,
      setupFiles: [...jupyterlab.setupFiles, '<rootDir>/tests/lab/quiet-yjs.js'],
      testEnvironment: jupyterlab.testEnvironment,
      testRegex: `${inPage}.*\\.spec\\.tsx?$`,
      transformIgnorePatterns: jupyterlab.transformIgnorePatterns.map(pattern =>
        pattern.replace('(?!', `(?!@jupyterlab/|${esModules}|`)
      )
    }
  ]
};
