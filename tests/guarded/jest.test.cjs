/* global test */
const { assertNoLeak } = require('soak');

const file = require.resolve('./functions.mjs');
test('clean', () => assertNoLeak(file), 120_000);
test('leaky', () => assertNoLeak(file, 'leaky'), 120_000);
