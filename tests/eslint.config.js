import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['target/', 'dist/', '**/generated/', 'host/src/http/page/'] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ['**/*.{ts,tsx}'] })),
  { ignores: ['host/page/src/'], languageOptions: { globals: globals.node } },
  { files: ['host/page/src/**/*.{ts,tsx}', 'tests/page/**'], languageOptions: { globals: globals.browser } },
];
