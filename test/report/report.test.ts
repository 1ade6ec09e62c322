import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { parseHTML } from 'linkedom';
import { Client } from '../../src/cli/client.ts';
import { UserError } from '../../src/common/errors.ts';
import { buildReport } from '../../src/report/build-report.ts';
import { createCliRunner } from '../cli/support.ts';
import { useTemporaryDirectory } from '../files/support.ts';
import { describeInBrowser } from '../support/browser.ts';
import { useServer } from '../support/use-server.ts';
import { CHINESE_NAMES, CORPUS_NAMES, loadCorpora, MARKUP_NAMES } from './corpora.ts';

const server = useServer({ args: ['--demo'] });
beforeAll(() => loadCorpora(server.url));

const OPTIONS_BY_CORPUS = {
  trend: { trend: 'year' },
  [MARKUP_NAMES[1]]: { exampleCount: 2, trend: MARKUP_NAMES[0] },
  'control\u0007': { exampleCount: 1, trend: 'a\u202eb' },
};

const client = { graphql: (operation, variables) => new Client(server.url).graphql(operation, variables) };
const reports = new Map();
const getReport = (corpus) =>
  reports.getOrInsertComputed(corpus, () => buildReport(client, { corpus, ...OPTIONS_BY_CORPUS[corpus] }));

/** `getTexts` returns the texts of the elements that match a selector; `getRows` a table's cells by heading. */
function parsePage(page) {
  const { document } = parseHTML(page);
  const getTexts = (selector, root = document) =>
    Array.from(root.querySelectorAll(selector), (node) => node.textContent.replace(/\s+/g, ' ').trim());
  const getRows = (table) => {
    const headings = getTexts(`.${table} th`);
    return Array.from(document.querySelectorAll(`.${table} tbody tr`), (row) =>
      Object.fromEntries(getTexts('td', row).map((text, index) => [headings[index], text])),
    );
  };
  return { getTexts, getRows };
}

describe('content', () => {
  test("the demo's report has every section, with the API's values", async () => {
    const { getTexts, getRows } = parsePage(await getReport('sotu'));
    const { corpus } = await server.graphql(`{ corpus(name: "sotu") {
      leaderboard { nodes { score run { name params } comparison { confidenceInterval { low high } } } }
      settings { meanScore runs { name } }
      labelScheme { groups(first: 1) { nodes { size terms(first: 8, filter: { excludeStopWordLanguages: ["en"] }) { nodes { term { text } withTermInGroup } } } } }
    } }`);
    const entries = corpus.leaderboard.nodes;
    const [{ run, score, comparison }] = entries;
    const { low, high } = comparison.confidenceInterval;
    const [{ size, terms }] = corpus.labelScheme.groups.nodes;

    expect(getTexts('h2')).toEqual([
      `Clusters of ${run.name}`,
      `${run.name} against era`,
      'Leaderboard',
      'Settings',
      'Score against number of clusters',
      'Quality against number of clusters',
      'Similarity of the runs',
      'Top terms of each label of era',
    ]);
    expect(getTexts('.leaderboard bdi')).toEqual(entries.map((entry) => entry.run.name));
    expect(getRows('leaderboard')[0]).toMatchObject({
      Params: `kmeans k=${run.params.k} seed=${run.params.seed}`,
      Score: score.toFixed(3),
      '95% interval': `${low.toFixed(3)} to ${high.toFixed(3)}`,
    });
    expect(getRows('settings')[0]).toMatchObject({
      Runs: String(corpus.settings[0].runs.length),
      'Mean score': corpus.settings[0].meanScore.toFixed(3),
    });
    expect(getTexts('.cards [aria-label="y-axis tick label"] text').slice(0, 8)).toEqual(
      terms.nodes.map(({ term }) => term.text),
    );
    expect(getTexts('.cards [aria-label="text"] text').slice(0, 8)).toEqual(
      terms.nodes.map(({ withTermInGroup }) => `${Math.round((100 * withTermInGroup) / size)}%`),
    );
    expect(getTexts('.omission, blockquote')).toEqual([]);
  });

  test("says whether the best run's lead is significant", async () => {
    const { getTexts } = parsePage(await getReport('sotu'));
    const [best, second] = getTexts('.leaderboard bdi');
    const { corpus } = await server.graphql(`{ corpus(name: "sotu") { run(name: "${best}") {
      advantage(over: "${second}") { difference { estimate low high } }
    } } }`);
    const [estimate, low, high] = Object.values(corpus.run.advantage.difference).map((value) => value.toFixed(3));
    expect(getTexts('p')).toContainEqual(
      expect.stringContaining(
        `${best} differs from ${second} by ${estimate} (95% interval ${low} to ${high}). That is more`,
      ),
    );
    // This corpus's runs are identical partitions.
    expect(parsePage(await getReport(MARKUP_NAMES[1])).getTexts('p')).toContainEqual(
      expect.stringContaining('by 0.000 (95% interval 0.000 to 0.000). That may be sampling variance.'),
    );
  });

  test('splits, merges and cells match the contingency table', async () => {
    const { getTexts } = parsePage(await getReport('regrouped'));
    expect(getTexts('li')).toEqual([
      'sport (20 documents) is split into clusters y (75%), z (25%)',
      'Cluster x (40 documents) merges art (50%), law (50%)',
    ]);
    expect(getTexts('[aria-label="cell"] title')).toEqual(
      expect.arrayContaining([
        'sport and z: 5 documents',
        'war and -1 (noise): 20 documents',
        'art and y: 0 documents',
      ]),
    );
  });

  test("a truncated heatmap keeps each row's main column, and states its coverage", async () => {
    const { getTexts } = parsePage(await getReport('small-matches'));
    expect(getTexts('[aria-label="cell"] title').filter((title) => /^(\w+) and \1: 12 /.test(title))).toHaveLength(30);
    // The 30 main columns have 360 of these rows' 600 documents, and 10 more columns have one each.
    expect(getTexts('.omission')).toContainEqual(
      expect.stringContaining('62% of the documents of these rows, and 31% of all 1,200 documents'),
    );
  });

  test.each([
    ['empty', [], ['no terms', 'no clustering runs']],
    ['bare', ['Most frequent terms'], ['no clustering runs']],
    ['no-runs', ['Top terms of each label of topic'], ['no clustering runs']],
    ['no-texts', ['Leaderboard'], ['no terms']],
    ['multi-label', ['Leaderboard', 'Top terms of each label of topic'], ['exclude documents with several labels']],
    [
      'many-runs',
      ['Leaderboard'],
      ['best 20 of 501 runs', 'Stability is omitted', 'chart of quality is omitted', 'best 15 of 501 runs'],
    ],
    [
      'many-clusters',
      ['Clusters of fine'],
      ['30 of 100 labels and their main 40 of 1,100 clusters', 'largest 96 of 100 labels'],
    ],
  ])('%s: states what it omits', async (corpus, headings, omissions) => {
    const { getTexts } = parsePage(await getReport(corpus));
    expect(getTexts('h2')).toEqual(expect.arrayContaining(headings));
    expect(getTexts('.omission')).toEqual(omissions.map((omission) => expect.stringContaining(omission)));
  });

  test('every run is a dot, and every cluster a row', async () => {
    expect(new Set(parsePage(await getReport('many-runs')).getTexts('circle title')).size).toBe(501);
    expect(parsePage(await getReport('many-clusters')).getTexts('.clusters tbody tr')).toHaveLength(1100);
  });

  test('without labels, it opens on the clusters of the run with the best quality', async () => {
    const { getTexts, getRows } = parsePage(await getReport('no-labels'));
    expect(getTexts('h2').slice(0, 2)).toEqual(['Clusters of closer', 'Leaderboard']);
    expect(getTexts('section p')[1]).toContain('ranked by quality');
    const { corpus } = await server.graphql(
      '{ corpus(name: "no-labels") { run(name: "closer") { quality separability } } }',
    );
    const { quality, separability } = corpus.run;
    expect(getRows('leaderboard')[0]).toMatchObject({
      Score: quality.toFixed(3),
      Separability: separability.toFixed(3),
    });
    expect(getTexts('circle title')).toContain(`closer: ${quality.toFixed(3)}, 4 clusters`);
    expect(getTexts('.leaderboard bdi')).toEqual(['closer', 'close', 'far']);
    expect(getTexts('.omission')).toEqual([]);
  });

  test.each(['sotu', 'no-labels'])('%s: plots the quality of each run once', async (name) => {
    const { corpus } = await server.graphql(`{ corpus(name: "${name}") {
      leaderboard(rankBy: { metric: QUALITY }) { nodes { run { name quality } } }
    } }`);
    const { document } = parseHTML(await getReport(name));
    const sections = [...document.querySelectorAll('section')].filter(
      (section) => section.querySelector('h2').textContent === 'Quality against number of clusters',
    );
    expect(sections).toHaveLength(1);
    const tooltips = Array.from(sections[0].querySelectorAll('circle title'), ({ textContent }) => textContent);
    expect(new Set(tooltips.map((tooltip) => tooltip.split(',')[0].replace('−', '-')))).toEqual(
      new Set(corpus.leaderboard.nodes.map(({ run }) => `${run.name}: ${run.quality.toFixed(3)}`)),
    );
  });

  test('a partial run is marked, is not plotted, and is not described by default', async () => {
    const { getTexts } = parsePage(await getReport('partial'));
    expect(getTexts('h2')[0]).toBe('Clusters of close');
    expect(getTexts('.leaderboard td.text')).toEqual(['close', 'far', 'tiny partial']);
    expect(getTexts('circle title').join()).not.toContain('tiny');
    // Here only the partial run has a score.
    const page = await buildReport(client, { corpus: 'partial', rankBy: { metric: 'LOGGED', name: 'loss' } });
    expect(parsePage(page).getTexts('h2')[0]).toBe('Clusters of close');
  });

  test('counts duplicates, and the sets with conflicting labels', async () => {
    // The 40 documents have 12 distinct texts. Each text occurs in both years.
    expect(parsePage(await getReport('trend')).getTexts('body > p')).toContainEqual(
      expect.stringMatching(/^40 documents are duplicates.* 12 sets, 12 of them with conflicting labels in year\.$/),
    );
    expect(
      parsePage(await getReport('no-runs'))
        .getTexts('body > p')
        .join(),
    ).toContain('12 sets, 0 of them');
  });

  test('does not compare all pairs of the runs of a large setting', async () => {
    const requests = [];
    const graphql = (operation, variables) => {
      requests.push(variables);
      return client.graphql(operation, variables);
    };
    const { getTexts, getRows } = parsePage(await buildReport({ graphql }, { corpus: 'many-seeds' }));
    expect(getRows('settings')).toMatchObject([{ Runs: '70' }]);
    expect(getTexts('.omission')).toContainEqual(expect.stringContaining('Stability is omitted'));
    expect(requests.filter(({ hasStability }) => hasStability)).toEqual([]);
  });

  test('a run can be the reference', async () => {
    const { getTexts } = parsePage(await buildReport(client, { corpus: 'no-labels', against: 'close' }));
    expect(getTexts('.leaderboard bdi')).toEqual(['closer', 'far']);
    expect(getTexts('h2')).toContain('Top terms of each cluster of close');
  });

  test("shows tags, notes, and each cluster's fraction of each period", async () => {
    const { getTexts } = parsePage(await getReport('trend'));
    expect(getTexts('.tag, .footnote')).toEqual(['final', '[1] A note.']);
    expect(getTexts('.trend title')).toEqual([
      '1990: 20 of 20 documents',
      '2000: 5 of 20 documents',
      '2000: 15 of 20 documents',
    ]);
    expect(getTexts('.trend figcaption small')).toEqual(['Peak: 100% in 1990', 'Peak: 75% in 2000']);
  });

  test('contains no control character but line feeds', async () => {
    const page = await getReport('control\u0007');
    expect(page.match(/(?!\n)[\p{Cc}\u202e]/gu)).toBeNull();
    expect(parsePage(page).getTexts('.term')).toEqual(['x 0', 'x 1']);
  });

  test('a request that times out omits only its own part', async () => {
    const runQueryWithTimeouts = (operation, variables) =>
      /query (Similarity|Interval|Advantage)\b/.test(operation)
        ? Promise.reject(new UserError('TIMEOUT', 'The query timed out.'))
        : client.graphql(operation, variables);
    const { getTexts } = parsePage(await buildReport({ graphql: runQueryWithTimeouts }, { corpus: 'sotu' }));
    expect(getTexts('h2')).toHaveLength(8);
    expect(getTexts('.omission')).toEqual(Array(3).fill(expect.stringContaining('The query timed out.')));
  });
});

describe('corpuscope report', () => {
  const { directory } = useTemporaryDirectory();
  const { expectSuccess, expectFailure } = createCliRunner(() => ({
    cwd: directory,
    env: { CORPUSCOPE_URL: server.url },
  }));

  async function runReport(args) {
    await expectSuccess(`report ${args} --out report.html`);
    return parsePage(readFileSync(join(directory, 'report.html'), 'utf8'));
  }

  test('passes the metric and the noise policy', async () => {
    const { getRows } = await runReport('regrouped --metric purity --noise exclude');
    // Without the 20 noise documents, 40 of 60 are in their cluster's majority topic.
    expect(getRows('leaderboard')).toMatchObject([{ Clusters: '3', Noise: '25%', Coverage: '75%', Score: '0.667' }]);
  });

  test('--where restricts every section', async () => {
    const { getTexts, getRows } = await runReport('regrouped --where topic=art --where topic=sport');
    expect(getTexts('.omission')).toEqual([
      expect.stringContaining('the 40 documents selected by --where topic=art --where topic=sport'),
    ]);
    expect(getRows('clusters')).toMatchObject([
      { Cluster: 'x', Documents: '20', Fraction: '50%' },
      { Cluster: 'y', Documents: '15' },
      { Cluster: 'z', Documents: '5' },
    ]);
    expect(getTexts('li')).toEqual(['sport (20 documents) is split into clusters y (75%), z (25%)']);
    expect(getTexts('.cards figcaption bdi')).toEqual(['art', 'sport']);
  });

  test('--where with one label ranks without labels, and --deduplicate keeps one document of each text', async () => {
    const { getTexts, getRows } = await runReport('regrouped --where topic=sport --deduplicate');
    expect(getRows('clusters')).toMatchObject([{ Cluster: 'y', Documents: '3', Fraction: '100%' }]);
    expect(getTexts('section p')[1]).toContain('ranked by quality');
  });

  test('needs no flag for a multi-label default scheme', async () => {
    expect((await runReport('multi-label')).getRows('leaderboard')[0].Coverage).toBe('75%');
  });

  test('--run selects the run, --examples adds passages, and --min-df filters terms', async () => {
    const { getTexts, getRows } = await runReport('no-labels --run far --examples 2 --min-df 50');
    expect(getTexts('.selected bdi')).toEqual(['far']);
    expect(getRows('clusters')).toHaveLength(8);
    expect(getTexts('.clusters details:not([open]) > blockquote')).toEqual(
      Array(16).fill(expect.stringMatching(/^common topic\d word\d+$/)),
    );
    // A keyword is a phrase around a term that passes the filter.
    const topics = getTexts('.term').map((keyword) => /topic\d/.exec(keyword)?.[0]);
    expect(new Set(topics)).toEqual(new Set(['topic0', 'topic1', 'topic2', 'topic3']));
  });

  test.each([
    ['nowhere', /no corpus "nowhere"/],
    ['sotu --against eras', /"eras".*"era"/],
    ['sotu --run era', /no run "era"/],
    ['sotu --trend years', /no label scheme "years"/],
    ['no-runs --where {"keys":[]}', /No document passes --where/],
    ['no-runs --trend topic', /--trend requires a run/],
    ['multi-label --multi-label refuse', /--multi-label exclude/],
  ])('%s is an error', async (args, expected) => {
    expect(await expectFailure(`report ${args} --out -`)).toMatch(expected);
  });
});

describeInBrowser('in Chromium', (newPage) => {
  let page;
  const events = [];
  beforeAll(async () => {
    page = await newPage({ offline: true, viewport: { width: 1120, height: 800 } });
    for (const kind of ['request', 'console', 'pageerror', 'dialog']) page.on(kind, () => events.push(kind));
  });

  async function openReport(corpus) {
    events.length = 0;
    await page.setContent(await getReport(corpus));
  }

  /** Runs in the page: returns the chart labels that are too small, overflow their figure, or overlap. */
  function findUnreadableLabels() {
    return [...document.querySelectorAll('figure')].flatMap((figure) => {
      const frame = figure.getBoundingClientRect();
      const labels = [...figure.querySelectorAll('text')].filter((label) => label.textContent.trim());
      const boxes = new Map(labels.map((label) => [label, label.getBoundingClientRect()]));
      const unrotated = labels.filter((label) => label.getCTM().b === 0);
      const isOverlapping = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
      return labels
        .filter((label) => {
          const box = boxes.get(label);
          const isOutside = box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1;
          const isCovered =
            unrotated.includes(label) &&
            unrotated.some((other) => other !== label && isOverlapping(box, boxes.get(other)));
          return box.height < 10 || isOutside || isCovered;
        })
        .map((label) => label.textContent);
    });
  }

  test.each(['sotu', 'zh-demo', ...CORPUS_NAMES])(
    '%s: makes no request, fits the viewport, and has readable labels',
    async (corpus) => {
      await openReport(corpus);
      expect(await page.evaluate(findUnreadableLabels)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(1120);
      expect(await page.content()).not.toMatch(/NaN|undefined|\[object/);
      expect(events).toEqual([]);
    },
  );

  test('names that look like markup stay text', async () => {
    await openReport(MARKUP_NAMES[1]);
    expect(await page.locator('script, img, [onmouseover], [onerror], figcaption b, svg b').count()).toBe(0);
    expect(await page.title()).toBe(`${MARKUP_NAMES[1]} · Corpuscope report`);
    expect(await page.locator('figcaption bdi').evaluateAll((names) => names.map(({ title }) => title))).toEqual(
      expect.arrayContaining(MARKUP_NAMES),
    );
    expect(await page.locator('svg text').allTextContents()).toEqual(expect.arrayContaining(MARKUP_NAMES.slice(2)));
  });

  test('a long Chinese name is truncated, and complete in its tooltip', async () => {
    await openReport('中文');
    expect(await page.locator('svg text').allTextContents()).toEqual(
      expect.arrayContaining(['体育新闻', '火锅', '一个长得放不…场的类别名称']),
    );
    expect((await page.locator('svg title').allTextContents()).join()).toContain(CHINESE_NAMES[2]);
  });
});
