import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['target/', 'dist/', '**/generated/'] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ['**/*.ts'] })),
  { ignores: ['host/src/http/'], languageOptions: { globals: globals.node } },
  { files: ['host/src/http/**', 'tests/clients/{browser,open_page}.js'], languageOptions: { globals: globals.browser } },
];
