import { randomInt, randomLcg } from 'd3-random';
import { kmeans } from 'ml-kmeans';
import { embedTexts } from './embedding.ts';

interface Run {
  header: { name: string; algorithm: string; params: object; notes: string };
  clusters: number[];
}

const KMEANS_PARAMS = [
  { k: 5, seed: 0 },
  { k: 5, seed: 1 },
  { k: 5, seed: 2 },
  { k: 10, seed: 0 },
  { k: 10, seed: 1 },
  { k: 40, seed: 0 },
];

function buildKmeansRun(points: number[][], params: { k: number; seed: number }): Run {
  const { k, seed } = params;
  const notes = 'k-means++ on a latent semantic analysis of the passages.';
  return {
    header: { name: `kmeans-${k}-seed${seed}`, algorithm: 'kmeans', params, notes },
    clusters: kmeans(points, k, { seed }).clusters,
  };
}

function buildRandomRun(length: number, params: { k: number; seed: number }): Run {
  const sampleCluster = randomInt.source(randomLcg(params.seed))(params.k);
  const notes = 'A baseline: each passage is put in a cluster at random.';
  return {
    header: { name: `random-${params.k}`, algorithm: 'random', params, notes },
    clusters: Array.from({ length }, () => sampleCluster()),
  };
}

/** Returns seeded clustering runs of `texts`. */
export function buildRuns(texts: string[]): Run[] {
  const points = embedTexts(texts);
  return [
    ...KMEANS_PARAMS.map((params) => buildKmeansRun(points, params)),
    buildRandomRun(texts.length, { k: 5, seed: 0 }),
  ];
}
