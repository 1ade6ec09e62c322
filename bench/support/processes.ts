// Memory and CPU time come from /proc, so the benchmarks need Linux.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const IDLE_MILLISECONDS = 300;
/** An idle server's timers occasionally use one 10 ms tick. */
const IDLE_TICKS = 1;
const TIMEOUT_MILLISECONDS = 60_000;
/** Slightly longer than the interval in src/services/runtime/maintenance.ts. */
const MAINTENANCE_MILLISECONDS = 5200;

export function getResidentBytes(pid: number): number {
  return readStatusBytes(pid, 'VmRSS');
}

/** The peak resident memory since the process started. */
export function getPeakBytes(pid: number): number {
  return readStatusBytes(pid, 'VmHWM');
}

/** Waits for the end of background work, such as storing a table, vacuuming, compiling or collecting garbage. */
export async function waitUntilIdle(...pids: number[]): Promise<void> {
  const deadline = performance.now() + TIMEOUT_MILLISECONDS;
  while (performance.now() < deadline) {
    const before = pids.map(readCpuTicks);
    await sleep(IDLE_MILLISECONDS);
    if (pids.every((pid, i) => readCpuTicks(pid) - before[i] <= IDLE_TICKS)) return;
  }
  console.error('A process that should be idle is still busy, so the next figure may be too high.');
}

/** Maintenance runs on a timer after a write, so `waitUntilIdle` alone may return before it starts. */
export function waitForMaintenance(): Promise<void> {
  return sleep(MAINTENANCE_MILLISECONDS);
}

export async function endProcess(child: ChildProcess): Promise<void> {
  if (child.kill()) await once(child, 'exit');
}

function readStatusBytes(pid: number, field: string): number {
  const [, kibibytes] = readFileSync(`/proc/${pid}/status`, 'utf8').match(`${field}:\\s*(\\d+)`)!;
  return Number(kibibytes) * 1024;
}

/** `utime` + `stime` of proc_pid_stat(5), counted from the end of the name, which may contain spaces. */
function readCpuTicks(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return Number(fields[11]) + Number(fields[12]);
}
