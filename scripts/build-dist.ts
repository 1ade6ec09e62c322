// Node.js strips no types under node_modules, so the installed package needs JavaScript.
import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
execSync('node node_modules/typescript/bin/tsc', { stdio: 'inherit' });
