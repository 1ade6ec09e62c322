import { type ChildProcess, spawn } from 'node:child_process';
import { chown, cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sendJson } from '../support/http.ts';
import { endProcess } from '../support/processes.ts';
import { getPeerPath } from './prefix.ts';

/** A single node on ephemeral loopback ports. All other settings, including the heap size, are the defaults. */
const SETTINGS = {
  'network.host': '127.0.0.1',
  'http.port': 0,
  'transport.port': 0,
  'discovery.type': 'single-node',
  'node.name': 'benchmark',
  'node.portsfile': true,
};
/** OpenSearch must run unprivileged, so root runs it as `nobody`. */
const USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
const POLL_MILLISECONDS = 20;

/** Long enough for the JVM to compile the code path of one kind of query. */
export const JVM_WARM_UP_SECONDS = 20;

/** A real OpenSearch, run from a private copy of the installation, since it writes there. */
export class OpenSearch implements AsyncDisposable {
  readonly #home: string;
  #child: ChildProcess | undefined;
  #url = '';

  private constructor(home: string) {
    this.#home = home;
    process.prependOnceListener('exit', () => this.#child?.kill('SIGKILL'));
  }

  /** `home` is an empty directory. */
  static async install(home: string): Promise<OpenSearch> {
    const source = getPeerPath('libexec/opensearch');
    for (const part of ['agent', 'bin', 'config', 'lib', 'modules']) {
      await cp(join(source, part), join(home, part), { recursive: true });
    }
    for (const part of ['logs', 'plugins', 'tmp']) await mkdir(join(home, part));
    await writeFile(join(home, 'config/opensearch.yml'), JSON.stringify(SETTINGS));
    if (USER) {
      const paths = ['', ...(await readdir(home, { recursive: true }))];
      await Promise.all(paths.map((path) => chown(join(home, path), USER.uid, USER.gid)));
    }
    return new OpenSearch(home);
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Resolves once every index can be searched. */
  async start(): Promise<void> {
    const portsFile = join(this.#home, 'logs/http.ports');
    await rm(portsFile, { force: true });
    const child = spawn(join(this.#home, 'bin/opensearch'), [], {
      ...USER,
      cwd: this.#home,
      env: {
        PATH: '/usr/bin:/bin',
        OPENSEARCH_JAVA_HOME: getPeerPath('lib/jvm'),
        OPENSEARCH_TMPDIR: join(this.#home, 'tmp'),
      },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.#child = child;
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));

    let address = '';
    while (!address) {
      if (child.exitCode !== null || child.signalCode) throw new Error(`OpenSearch did not start:\n${output}`);
      await sleep(POLL_MILLISECONDS);
      address = await readFile(portsFile, 'utf8').catch(() => '');
    }
    this.#url = `http://${address.trim()}`;
    await this.request('GET', '/_cluster/health?wait_for_status=green&timeout=120s');
  }

  async stop(): Promise<void> {
    if (this.#child) await endProcess(this.#child);
  }

  /** An array is sent as JSON Lines. */
  async request<Output>(method: string, path: string, body?: object): Promise<Output> {
    const lines = Array.isArray(body) ? body : [body];
    const sent = body && lines.map((line) => `${JSON.stringify(line)}\n`).join('');
    const { isOk, text } = await sendJson(this.#url + path, method, sent);
    if (!isOk) throw new Error(`OpenSearch rejected ${path}: ${text}`);
    return JSON.parse(text) as Output;
  }

  async describe(): Promise<string> {
    type Node = { version: string; jvm: { version: string; mem: { heap_max_in_bytes: number } } };
    const { nodes } = await this.request<{ nodes: Record<string, Node> }>('GET', '/_nodes/jvm');
    const [{ version, jvm }] = Object.values(nodes);
    return `OpenSearch ${version} (Java ${jvm.version}, ${jvm.mem.heap_max_in_bytes / 2 ** 30} GiB of heap)`;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
