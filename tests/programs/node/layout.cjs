// Prints C that compiles only if the script's layout is the header's.
'use strict';

const { LAYOUT } = require(process.argv[2]);

const check = (expression, value) =>
    console.log(`_Static_assert(${expression} == ${value}, "${expression}");`);

console.log('#include <stddef.h>\n#include "harness/runtimes/probe/table.h"');
for (const [name, value] of Object.entries(LAYOUT)) {
    if (typeof value === 'number') check(name, value);
    for (const [field, number] of Object.entries(value))
        check(field === 'sizeof' ? `sizeof(${name})` : `offsetof(${name}, ${field})`, number);
}
