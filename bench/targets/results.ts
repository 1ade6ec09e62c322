import { formatBytes, formatCount, formatRatio, formatTime, printTable } from '../support/markdown.ts';
import type { Job, Peer, Result } from './job.ts';

const FORMATS = {
  milliseconds: formatTime,
  bytes: formatBytes,
  perSecond: (rate: number): string => `${formatCount(rate)}/s`,
};

export function printResults(results: Result[]): void {
  printTable(
    ['Job', 'Corpuscope', 'Peer', "Peer's", 'Ratio', 'Target', 'Met', 'Result'],
    results.flatMap((result) => toLines(result).map((cells, i) => [i === 0 ? result.job.title : '', ...cells])),
  );
}

/** A line for each peer. A ratio above 1 is in Corpuscope's favour. */
function toLines({ job, corpuscopeValue, peerValues, mismatchedPeers }: Result): string[][] {
  const format = FORMATS[job.unit ?? 'milliseconds'];
  if (peerValues.length === 0) return [[format(corpuscopeValue), '', '', '', '', '', '']];
  return job.peers.map((peer, i) => {
    const ratio = job.unit === 'perSecond' ? corpuscopeValue / peerValues[i] : peerValues[i] / corpuscopeValue;
    const target = peer.target ? [formatRatio(peer.target), ratio >= peer.target ? 'met' : '**missed**'] : ['', ''];
    return [
      format(corpuscopeValue),
      peer.name,
      format(peerValues[i]),
      formatRatio(ratio),
      ...target,
      describeCheck(job, peer, mismatchedPeers),
    ];
  });
}

function describeCheck(job: Job, { name, unchecked }: Peer<unknown>, mismatchedPeers: Set<string>): string {
  if (!job.isEqual) return '';
  if (!unchecked) return mismatchedPeers.has(name) ? '**differs**' : 'same';
  if (!job.reference) return unchecked;
  return `${unchecked}; ${mismatchedPeers.has('NumPy') ? '**differs** from' : 'same as'} NumPy`;
}
