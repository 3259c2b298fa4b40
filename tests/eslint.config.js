import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', 'dist/', '**/generated/'] },
  js.configs.recommended,
  { ignores: ['host/'], languageOptions: { globals: globals.node } },
  { files: ['host/**', 'tests/clients/browser.js'], languageOptions: { globals: globals.browser } },
];
