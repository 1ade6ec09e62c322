/** The maximum number of items that each part of the page shows. docs/report.md lists them. */
export const DISPLAY_LIMITS = {
  leaderboardRuns: 20,
  settings: 20,
  stabilityPairs: 2000,
  similarityRuns: 15,
  /** Quality counts the terms of each run. The limit applies only if the runs are ranked by another metric. */
  qualityRuns: 100,
  heatmapRows: 30,
  heatmapColumns: 40,
  regroupings: 8,
  labels: 96,
  trendCharts: 200,
  /** Keywords are extracted from texts, so a run with more clusters is described by its top terms. */
  keywordClusters: 500,
  keywordsPerCluster: 6,
  termsPerGroup: 8,
  frequentTerms: 25,
};

/** The minimum fraction of a group that each part of a split or merge must contain. */
export const MIN_REGROUPING_FRACTION = 0.2;
