import { execFile } from 'node:child_process';
import { expect } from '@jest/globals';
import { BIN } from '../support/server.ts';

/** Runs the executable in `cwd`, with only `env` and PATH in its environment. */
export function runCli(args, { cwd, env = {}, input = '' }) {
  return new Promise((resolve) => {
    const options = { cwd, env: { PATH: process.env.PATH, ...env }, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

/**
 * `expectSuccess` returns a command's standard output, `expectFailure` its standard error, and `readJson` the
 * parsed output of `--format json` with its standard error. `args` is a list, or a string to split at spaces.
 */
export function createCliRunner(getOptions) {
  const run = (args, overrides) =>
    runCli(typeof args === 'string' ? args.split(' ') : args, { ...getOptions(), ...overrides });
  const runSuccessfully = async (args, overrides) => {
    const { status, stdout, stderr } = await run(args, overrides);
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining('error') });
    return { stdout, stderr };
  };
  return {
    expectSuccess: async (args, overrides) => (await runSuccessfully(args, overrides)).stdout,
    expectFailure: async (args, overrides) => {
      const { status, stdout, stderr } = await run(args, overrides);
      expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
      expect(stderr).not.toMatch(/\n\s+at |NODE_DEBUG/);
      return stderr;
    },
    readJson: async (args, overrides) => {
      const jsonArgs = typeof args === 'string' ? `${args} --format json` : [...args, '--format', 'json'];
      const { stdout, stderr } = await runSuccessfully(jsonArgs, overrides);
      return { rows: JSON.parse(stdout), stderr };
    },
  };
}
