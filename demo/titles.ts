/** Model-written titles for the clusters 0, 1, 2 and so on of two of the demo's runs, which are seeded. */
export const CLUSTER_TITLES: Record<string, string[]> = {
  'kmeans-5-seed0': [
    'Treasury and domestic government',
    'Peace and world security',
    'Federal budget and economy',
    'Families and jobs',
    'Treaties and diplomacy',
  ],
  'kmeans-10-seed0': [
    'Frontier and naval defence',
    'Cold War and allies',
    'Budget and taxes',
    'Treaties with Europe',
    'Families and schools',
    'National ideals',
    'Tariffs and industry',
    'Constitution and slavery',
    'Departmental reports',
    'Receipts and public debt',
  ],
};
