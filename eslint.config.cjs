'use strict';

const { recommended } = require('@eslint/js').configs;

const NODE_GLOBALS =
    'Buffer __dirname __filename console performance process setImmediate setInterval setTimeout';
const BROWSER_GLOBALS =
    'AbortSignal DOMParser Element Event HTMLAnchorElement HTMLElement document fetch location window';

/** @param {string} names */
const readonly = names => Object.fromEntries(names.split(' ').map(name => [name, 'readonly']));

module.exports = [
    { ignores: ['build/'] },
    recommended,
    {
        languageOptions: {
            ecmaVersion: 2022,
            globals: readonly(NODE_GLOBALS),
        },
        rules: {
            eqeqeq: 'error',
            'no-shadow': 'error',
            'no-unused-vars': ['error', { caughtErrors: 'none' }],
            'no-var': 'error',
            'prefer-const': 'error',
        },
    },
    {
        files: ['reports/documents/script/*.js'],
        languageOptions: { sourceType: 'script', globals: readonly(BROWSER_GLOBALS) },
    },
    // These hold functions that run in the browser.
    { files: ['tests/browser/*.cjs'], languageOptions: { globals: readonly(BROWSER_GLOBALS) } },
    // An old Node.js loads these, to learn that it is too old.
    { files: ['harness/runtimes/node/probe/{preload,table}.cjs'], languageOptions: { ecmaVersion: 2017 } },
];
