import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import hooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder of src/ imports only from the folders before it.
const portable = [
  'trace',
  'workspace',
  'llm',
  'dataflow',
  'agent',
  'summary',
  'monitor',
  'verify',
  'steer',
  'run'
];
const layers = [...portable, 'jupyter', 'ui', 'lab', 'cli'];

const page = ['react', 'react/*', 'react-dom', 'react-dom/*'];
const hostPackages = layer => {
  if (portable.includes(layer)) return [...page, '@lumino/*', '@jupyterlab/*', 'node:*'];
  if (layer === 'jupyter') return [...page, '@lumino/widgets', 'node:*'];
  return layer === 'cli' ? [...page, '@lumino/widgets'] : ['node:*'];
};
const pageGlobals = ['window', 'document', 'navigator', 'location', 'localStorage', 'HTMLElement'];
const nodeGlobals = ['process', 'Buffer', 'require', '__dirname'];
const hostGlobals = layer => [
  ...(['ui', 'lab'].includes(layer) ? [] : pageGlobals),
  ...(layer === 'cli' ? [] : nodeGlobals)
];

const boundaries = layers.map((layer, index) => {
  const later = layers.slice(index + 1);
  const patterns = [{ group: hostPackages(layer), message: `Not available to ${layer}/.` }];
  if (later.length > 0) {
    patterns.push({
      regex: `^(\\.\\./)+(${later.join('|')})(/|$)`,
      message: `${layer}/ imports only from the folders before it.`
    });
  }
  return {
    files: [`src/${layer}/**`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-globals': ['error', ...hostGlobals(layer)]
    }
  };
});

export default defineConfig(
  { ignores: ['lib', '.venv', 'jupyterlab_muse', 'test-results', 'workspace'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['src/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true }
      ]
    }
  },
  {
    files: ['src/ui/**'],
    plugins: { 'react-hooks': hooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' }
  },
  { files: ['tests/**', 'ui-tests/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-require-imports': 'off' }
  },
  boundaries
);
