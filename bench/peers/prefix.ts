import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const PACKAGES = 'scikit-learn gensim polars datasketch opensearch';

/** A peer that is not installed. Its message says how to get it. */
export class MissingPeerError extends Error {
  constructor(cause: string) {
    super(
      `${cause} Install the peers with \`micromamba create -p DIR -c conda-forge ${PACKAGES}\`, then set PEERS=DIR.`,
    );
  }
}

/** A path inside the conda prefix that PEERS names. */
export function getPeerPath(path: string): string {
  if (!process.env.PEERS) throw new MissingPeerError('PEERS is not set.');
  const peerPath = join(resolve(process.env.PEERS), path);
  if (!existsSync(peerPath)) throw new MissingPeerError(`There is no ${peerPath}.`);
  return peerPath;
}
