// Tests that start many processes, cause faults, use large inputs or open a browser take minutes. They run only if a
// path argument includes them, or alone with ONLY_SLOW=1.
const SLOW = [
  '/test/(cli|counting|faults)/',
  '/test/api/(agreement-large|default-engine|many-pairs|model-blocks|working-memory|writing-large|writing-reindex)',
  '/test/(docs\\b(?!/(links|pages))|explorers|http/response-budget|migrations|report/report|upgrade)',
];
const isPathGiven = process.argv.slice(2).some((argument) => /(^|\/)test(\/|$)/.test(argument));
const isOnlySlow = process.env.ONLY_SLOW === '1';
// A short-lived server would spend a quarter of its CPU time on optimizing PGlite's WebAssembly.
if (!isPathGiven && !isOnlySlow) process.env.TEST_NODE_FLAG = '--liftoff-only';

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
