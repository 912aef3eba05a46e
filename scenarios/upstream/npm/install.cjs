// Usage: node npm/install.cjs PACKAGE [RELEASE]
// Installs it into $SOAK_WORK/packages, unless it is what that already holds. The release is by default
// the scenario's option of that name. Where it comes from is left to npm's own configuration.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const [name, release = process.env.SOAK_OPTION_RELEASE] = process.argv.slice(2);
if (!process.env.SOAK_WORK || !release) {
    console.error('install.cjs: run this as the prepare command of a scenario, with a package and a release');
    process.exit(2);
}
const prefix = path.join(process.env.SOAK_WORK, 'packages');
const receipt = path.join(prefix, 'soak-installed');
const wanted = `npm ${name}@${release}\n`;

if (fs.existsSync(receipt) && fs.readFileSync(receipt, 'utf8') === wanted) process.exit(0);

fs.rmSync(prefix, { recursive: true, force: true });
fs.mkdirSync(prefix, { recursive: true });
// On Windows only a shell can start npm, so what is wanted goes in a file and not on the command line.
fs.writeFileSync(path.join(prefix, 'package.json'), JSON.stringify({ dependencies: { [name]: release } }));
const { status } = spawnSync('npm install --loglevel error --no-audit --no-fund --ignore-scripts', {
    cwd: prefix,
    shell: true,
    stdio: 'inherit',
});
if (status !== 0) process.exit(status ?? 1);
// Written last, so that an installation that was cut short is done again.
fs.writeFileSync(receipt, wanted);
