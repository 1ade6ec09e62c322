// Clustering algorithms and a score for the demo's runs, on the distances between its few thousand points.

const NOISE = -1;

/** Returns the Euclidean distance of each pair of `points`. */
export function computeDistances(points: number[][]): Float32Array[] {
  const distances = points.map(() => new Float32Array(points.length));
  points.forEach((a, row) => {
    for (let column = 0; column < row; column++) {
      const b = points[column];
      let sum = 0;
      for (let axis = 0; axis < a.length; axis++) sum += (a[axis] - b[axis]) ** 2;
      distances[row][column] = distances[column][row] = Math.sqrt(sum);
    }
  });
  return distances;
}

/** Ward's agglomerative clustering, by the nearest-neighbour chain and the Lance–Williams update. */
export function clusterByWard(distances: Float32Array[], clusterCount: number): number[] {
  const costs = distances.map((row) => row.map((distance) => distance ** 2));
  const sizes = distances.map(() => 1);
  const merges: { from: number; into: number; cost: number }[] = [];
  const chain: number[] = [];
  while (merges.length < sizes.length - 1) {
    if (chain.length === 0) chain.push(sizes.findIndex((size) => size > 0));
    const [from, previous] = [chain.at(-1)!, chain.at(-2)];
    let into = previous ?? sizes.findIndex((size, other) => size > 0 && other !== from);
    for (let other = 0; other < sizes.length; other++) {
      if (sizes[other] > 0 && other !== from && costs[from][other] < costs[from][into]) into = other;
    }
    if (into !== previous) {
      chain.push(into);
      continue;
    }
    chain.length -= 2;
    const cost = costs[from][into];
    merges.push({ from, into, cost });
    sizes.forEach((size, other) => {
      const sum = (sizes[from] + size) * costs[from][other] + (sizes[into] + size) * costs[into][other] - size * cost;
      costs[into][other] = costs[other][into] = sum / (sizes[from] + sizes[into] + size);
    });
    [sizes[into], sizes[from]] = [sizes[into] + sizes[from], 0];
  }

  const parents = [...sizes.keys()];
  const findRoot = (point: number): number => (parents[point] === point ? point : findRoot(parents[point]));
  for (const { from, into } of merges.sort((a, b) => a.cost - b.cost).slice(0, sizes.length - clusterCount)) {
    parents[findRoot(from)] = findRoot(into);
  }
  const clustersByRoot = new Map<number, number>();
  return parents.map((_, point) => clustersByRoot.getOrInsert(findRoot(point), clustersByRoot.size));
}

/** DBSCAN. A point with `minSamples` points within `eps`, itself included, passes its cluster on to them. */
export function clusterByDensity(distances: Float32Array[], eps: number, minSamples: number): number[] {
  const neighbours = distances.map((row) => [...row.keys()].filter((other) => row[other] <= eps));
  const isCore = (point: number): boolean => neighbours[point].length >= minSamples;
  const clusters = distances.map(() => NOISE);
  let clusterCount = 0;
  for (const start of clusters.keys()) {
    if (clusters[start] !== NOISE || !isCore(start)) continue;
    const members = new Set([start]);
    for (const member of members) {
      clusters[member] = clusterCount;
      if (isCore(member)) for (const other of neighbours[member]) if (clusters[other] === NOISE) members.add(other);
    }
    clusterCount++;
  }
  return clusters;
}

/** The mean silhouette coefficient of the points that are not noise. Every cluster must have two points. */
export function computeSilhouette(distances: Float32Array[], clusters: number[]): number {
  const members = [...clusters.keys()].filter((point) => clusters[point] !== NOISE);
  const groups = Map.groupBy(members, (point) => clusters[point]);
  let total = 0;
  for (const point of members) {
    let [own, nearest] = [0, Infinity];
    for (const [cluster, others] of groups) {
      let sum = 0;
      for (const other of others) sum += distances[point][other];
      if (cluster === clusters[point]) own = sum / (others.length - 1);
      else nearest = Math.min(nearest, sum / others.length);
    }
    total += (nearest - own) / Math.max(own, nearest);
  }
  return total / members.length;
}
