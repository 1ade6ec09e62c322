import { randomInt, randomLcg } from 'd3-random';
import { kmeans } from 'ml-kmeans';
import { clusterByDensity, clusterByWard, computeDistances, computeSilhouette } from './algorithms.ts';
import { embedTexts } from './embedding.ts';

interface Run {
  header: { name: string; algorithm: string; params: object; notes: string; metrics?: object };
  clusters: number[];
}

const EMBEDDING = 'a latent semantic analysis of the passages';
const KMEANS_PARAMS = [
  { k: 5, seed: 0 },
  { k: 5, seed: 1 },
  { k: 5, seed: 2 },
  { k: 10, seed: 0 },
  { k: 10, seed: 1 },
  { k: 40, seed: 0 },
];

function buildRun(name: string, algorithm: string, params: object, notes: string, clusters: number[]): Run {
  return { header: { name, algorithm, params, notes }, clusters };
}

/** Returns seeded clustering runs of `texts`, each with its silhouette as a logged metric. */
export function buildRuns(texts: string[]): Run[] {
  const points = embedTexts(texts);
  const distances = computeDistances(points);
  const sampleCluster = randomInt.source(randomLcg(0))(5);
  const randomClusters = texts.map(() => sampleCluster());
  const denseClusters = clusterByDensity(distances, 0.55, 15);
  return [
    ...KMEANS_PARAMS.map(({ k, seed }) => {
      const { clusters } = kmeans(points, k, { seed });
      return buildRun(`kmeans-${k}-seed${seed}`, 'kmeans', { k, seed }, `k-means++ on ${EMBEDDING}.`, clusters);
    }),
    buildRun(
      'random-5',
      'random',
      { k: 5, seed: 0 },
      'A baseline: each passage is put in a cluster at random.',
      randomClusters,
    ),
    buildRun('ward-10', 'ward', { k: 10 }, `Ward's linkage on ${EMBEDDING}.`, clusterByWard(distances, 10)),
    buildRun('dbscan', 'dbscan', { eps: 0.55, min_samples: 15 }, `DBSCAN on ${EMBEDDING}.`, denseClusters),
  ].map(({ header, clusters }) => ({
    header: { ...header, metrics: { silhouette: Number(computeSilhouette(distances, clusters).toFixed(4)) } },
    clusters,
  }));
}
