/* global test */
import { assertNoLeak } from 'soak';

test('clean', () => assertNoLeak('functions.mjs'), 120_000);
test('leaky', () => assertNoLeak('functions.mjs', 'leaky'), 120_000);
