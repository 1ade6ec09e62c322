// Tests of faults, of the largest inputs and in a browser take minutes. They run only if a path argument includes
// them, or alone with ONLY_SLOW=1.
const SLOW = [
  '/test/faults/',
  '/test/counting/faults/',
  '/test/api/agreement-large',
  '/test/api/model-blocks',
  '/test/cli/import',
  '/test/docs/commands',
  '/test/explorers',
  '/test/report/report',
];
const isPathGiven = process.argv.slice(2).some((argument) => /(^|\/)test(\/|$)/.test(argument));
const isOnlySlow = process.env.ONLY_SLOW === '1';

export default {
  // Jest strips the types itself, as Node does.
  transform: {},
  extensionsToTreatAsEsm: ['.ts'],
  roots: ['<rootDir>/test'],
  testRegex: (isOnlySlow ? SLOW : ['']).map((path) => `${path}.*\\.test\\.ts$`),
  testPathIgnorePatterns: isPathGiven || isOnlySlow ? [] : SLOW,
  globalSetup: './test/support/global-setup.ts',
  maxWorkers: '100%',
  testTimeout: 120_000,
};
