import { randomLcg } from 'd3-random';
import { createCorpus } from '../cli/fixtures.ts';

export const MARKUP_NAMES = [
  '<script>document.title = "hacked"</script>',
  '</title></svg><img src="x" onerror="document.title = 1">',
  '" onmouseover="alert(1)',
  'R&D &amp; <b>',
];
export const CHINESE_NAMES = ['体育新闻', '科技', '一个长得放不进图表里的关于国际财经与股票市场的类别名称', '美食'];

const createRange = (length) => Array.from({ length }, (_, index) => index);

/** Generates documents that cycle through `topics`. Each contains its topic's term: `topic0`, `topic1` and so on. */
function generateDocuments(count, topics, getLabels = (index) => ({ topic: topics[index % topics.length] })) {
  return createRange(count).map((index) => ({
    text: `common topic${index % topics.length} word${index % 12}`,
    labels: getLabels(index),
  }));
}

/** Generates a run that assigns cluster `index % k`, or with probability `errorRate` a random cluster. */
function generateRun(name, k, errorRate, details = {}) {
  const random = randomLcg(errorRate);
  return {
    name,
    ...details,
    getCluster: (index) => String(random() < errorRate ? Math.floor(random() * k) : index % k),
  };
}

const TOPICS = ['art', 'law', 'sport', 'war'];
const FEW_RUNS = [generateRun('close', 4, 0.1), generateRun('closer', 4, 0.05), generateRun('far', 8, 0.6)];

const CORPORA = {
  empty: () => [[], []],
  bare: () => [generateDocuments(40, TOPICS, () => ({})), []],
  'no-runs': () => [generateDocuments(40, TOPICS), []],
  'no-labels': () => [generateDocuments(200, TOPICS, () => ({})), FEW_RUNS],
  partial: () => [
    generateDocuments(200, TOPICS),
    [
      generateRun('close', 4, 0.1),
      generateRun('far', 8, 0.6),
      { name: 'tiny', metrics: { loss: 1 }, getCluster: (index) => (index < 10 ? index % 4 : null) },
    ],
  ],
  'many-seeds': () => [
    generateDocuments(40, TOPICS, () => ({})),
    createRange(70).map((seed) =>
      generateRun(`seed${seed}`, 4, (seed + 1) / 200, { algorithm: 'kmeans', params: { seed } }),
    ),
  ],
  'no-texts': () => [generateDocuments(40, TOPICS).map(({ labels }) => ({ text: '', labels })), FEW_RUNS],
  'multi-label': () => [
    generateDocuments(200, TOPICS, (index) => ({ topic: index < 50 ? TOPICS : TOPICS[index % 4] })),
    FEW_RUNS,
  ],
  // Cluster x merges two topics, and clusters y and z split a third; the fourth is noise.
  regrouped: () => [
    generateDocuments(80, TOPICS),
    [{ name: 'only', getCluster: (index) => ['x', 'x', index < 60 ? 'y' : 'z', '-1'][index % 4] }],
  ],
  // Each label has a cluster of its own. The 30 largest labels have 20 documents each, of which that cluster has 12.
  // The 40 largest clusters are those of the other labels, with 15 documents each.
  'small-matches': () => {
    const labels = [
      ...createRange(600).map((index) => `large${index % 30}`),
      ...createRange(600).map((index) => `small${index % 40}`),
    ];
    const getCluster = (index) => (index >= 360 && index < 600 ? `other${index}` : labels[index]);
    return [generateDocuments(1200, labels), [{ name: 'only', getCluster }]];
  },
  // Cluster 0 is all of the first 20 documents, of 1990, and a quarter of the next 20, of 2000.
  trend: () => [
    generateDocuments(40, TOPICS, (index) => ({ year: index < 20 ? '1990' : '2000' })),
    [{ name: 'only', tags: ['final'], notes: 'A note.', getCluster: (index) => (index < 25 ? 0 : 1) }],
  ],
  'control\u0007': () => [
    [
      { corpus: { description: 'a\u001bb', analyzer: { tokenizer: 'WHITESPACE' } } },
      ...createRange(8).map((index) => ({
        text: `x\u0001${index % 2}`,
        labels: { 'a\u202eb': `c\u009b${index % 2}` },
      })),
    ],
    ['r\u0008', 's\u007f'].map((name) => ({
      name,
      algorithm: name,
      params: { name },
      tags: [name],
      notes: name,
      getCluster: (index) => `${name}${index % 2}`,
    })),
  ],
  'many-runs': () => [
    generateDocuments(300, TOPICS),
    createRange(501).map((index) =>
      generateRun(
        `a-sweep-with-rather-long-names-k${2 + (index % 60)}-seed${index}`,
        2 + (index % 60),
        (index + 1) / 600,
        {
          algorithm: `algorithm-${index % 11}`,
        },
      ),
    ),
  ],
  'many-clusters': () => [
    generateDocuments(2200, createRange(100).map(String)),
    [generateRun('fine', 1100, 0), generateRun('three', 3, 0.5)],
  ],
  中文: () => [
    generateDocuments(200, CHINESE_NAMES).map((document, index) => ({
      ...document,
      text: ['球队赢得了比赛', '芯片和人工智能', '中华人民共和国的股票市场', '火锅很好吃'][index % 4],
    })),
    [generateRun('聚类一', 4, 0.1, { algorithm: '均值聚类' }), generateRun('层次聚类：沃德连接法，八个簇', 8, 0.3)],
  ],
  [MARKUP_NAMES[1]]: () => [
    [
      { corpus: { description: MARKUP_NAMES[0], analyzer: { tokenizer: 'WHITESPACE' } } },
      ...createRange(80).map((index) => ({
        text: MARKUP_NAMES[index % 4],
        labels: { [MARKUP_NAMES[0]]: MARKUP_NAMES[index % 4] },
      })),
    ],
    MARKUP_NAMES.slice(1).map((name) => ({ name, algorithm: name, getCluster: (index) => MARKUP_NAMES[index % 2] })),
  ],
};

export const CORPUS_NAMES = Object.keys(CORPORA);

export async function loadCorpora(url) {
  for (const [name, generate] of Object.entries(CORPORA)) {
    const [lines, runs] = generate();
    const indexes = createRange(lines.filter((line) => 'text' in line).length);
    await createCorpus(
      url,
      name,
      lines,
      runs.map(({ getCluster, ...run }) => ({ ...run, clusters: indexes.map(getCluster) })),
    );
  }
}
