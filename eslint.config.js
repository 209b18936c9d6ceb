import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const EFFECT =
  'CallExpression:matches([callee.name=/^use\\w*Effect$/], [callee.property.name=/^use\\w*Effect$/])';
const BODY = `${EFFECT} > ArrowFunctionExpression:first-child`;

// React calls whatever an effect returns, and `void` in a type does not mean that nothing is returned: Chromium's
// `scrollIntoView` gives a promise. So an effect visibly returns nothing, or a function that is written in place.
const effectRules = [
  `${EFFECT} > .arguments:first-child:not(ArrowFunctionExpression[async=false])`,
  `${BODY} > .body:not(BlockStatement, ArrowFunctionExpression, [operator="void"])`,
  `${BODY} ReturnStatement:not(${BODY} :function *) > :not(ArrowFunctionExpression, [operator="void"])`,
].map((selector) => ({
  selector,
  message: 'Write an effect as an arrow function that returns nothing, or an arrow function that cleans up.',
}));

export default defineConfig(
  {
    ignores: [
      'dist',
      'out',
      '.cache',
      'bench/trust/cases',
      'test-results',
      'playwright-report',
      '**/scratch',
      'test/fixtures/harnesses',
    ],
  },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['src/**/*.{ts,cts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ['src/renderer/**/*.{ts,tsx}'], rules: { 'no-restricted-syntax': ['error', ...effectRules] } },
  { files: ['**/*.{cjs,cts}'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
);
