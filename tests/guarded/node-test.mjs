/* global URL */
import test from 'node:test';
import { assertNoLeak } from 'soak';

const file = new URL('functions.mjs', import.meta.url);
test('clean', () => assertNoLeak(file));
test('leaky', () => assertNoLeak(file, 'leaky'));
