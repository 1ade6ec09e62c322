import { describe, expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { LANGUAGE_SAMPLES } from '../text/language-samples.ts';

const server = useServer();

async function createCorpus(name, texts, analyzer) {
  await server.graphql(
    `mutation ($name: String!, $analyzer: AnalyzerInput, $documents: [DocumentInput!]!, $clusters: [ID]!) {
      createCorpus(name: $name, analyzer: $analyzer) { id }
      addDocuments(corpus: $name, documents: $documents) { added }
      createRun(corpus: $name, name: "run", clusters: $clusters) { id }
    }`,
    {
      name,
      analyzer,
      documents: texts.map((text, index) => ({ key: `d${index}`, text, labels: [{ names: [`label${index % 2}`] }] })),
      clusters: texts.map((_, index) => index),
    },
  );
}

const UPDATE_MUTATION = `mutation ($name: String!, $analyzer: AnalyzerInput) {
  updateCorpus(name: $name, analyzer: $analyzer) { analyzer { stemmer minLength maxNgram } }
}`;

const queryCorpus = async (name, fields) => (await server.graphql(`{ corpus(name: "${name}") { ${fields} } }`)).corpus;

async function getDocumentFrequencies(name, filter = '{}') {
  const { terms } = await queryCorpus(
    name,
    `terms(filter: ${filter}, first: 100) { nodes { text documentFrequency } }`,
  );
  return Object.fromEntries(terms.nodes.map(({ text, documentFrequency }) => [text, documentFrequency]));
}

test('a new analyzer re-indexes the texts, and keeps keys, labels and runs', async () => {
  await createCorpus('reindexed', ['The dogs are running', 'A dog runs', 'Cats']);
  const documentFields = 'documents { nodes { key text groups { name } cluster: groups(by: "run") { name } } }';
  const before = await queryCorpus('reindexed', documentFields);
  expect(await getDocumentFrequencies('reindexed')).toEqual({
    the: 1,
    dogs: 1,
    are: 1,
    running: 1,
    a: 1,
    dog: 1,
    runs: 1,
    cats: 1,
  });

  const analyzer = { stemmer: 'en', stopWordLanguages: ['en'], minLength: 2, maxNgram: 2 };
  await server.graphql(UPDATE_MUTATION, { name: 'reindexed', analyzer });
  expect(await getDocumentFrequencies('reindexed')).toEqual({ dog: 2, run: 2, 'dog run': 2, cat: 1 });
  expect(await queryCorpus('reindexed', 'termCount analyze(text: "the Cats") document(key: "d0") { tokens }')).toEqual({
    termCount: 4,
    analyze: ['cat'],
    document: { tokens: ['dog', 'run', 'dog run'] },
  });
  expect(await queryCorpus('reindexed', documentFields)).toEqual(before);

  const { updateCorpus } = await server.graphql(UPDATE_MUTATION, {
    name: 'reindexed',
    analyzer: { stemmer: null, maxNgram: 1 },
  });
  expect(updateCorpus.analyzer).toEqual({ stemmer: null, minLength: 2, maxNgram: 1 });
  expect(await getDocumentFrequencies('reindexed')).toEqual({ dogs: 1, running: 1, dog: 1, runs: 1, cats: 1 });
});

test("a query's term is analyzed, and a snippet shows the original words", async () => {
  await createCorpus('stemmed', ['Long ago she was ＲＵＮＮＩＮＧ far away', 'He agreed by e-mail'], {
    stemmer: 'en',
    stopWords: ['by'],
  });
  expect(
    await queryCorpus(
      'stemmed',
      `term(text: "Running") { text documents { nodes { snippet(around: "runs", length: 15) } } }
      stored: term(text: "agre") { text }
      absent: term(text: "Walking") { text }
      documents(where: { containing: ["Agreeing"] }) { nodes { key snippet(length: 4) } }`,
    ),
  ).toEqual({
    term: { text: 'run', documents: { nodes: [{ snippet: 'was ＲＵＮＮＩＮＧ far' }] } },
    stored: { text: 'agre' },
    absent: null,
    documents: { nodes: [{ key: 'd1', snippet: 'He a' }] },
  });
  expect(await getDocumentFrequencies('stemmed', '{ texts: ["Runs", "mails"], exclude: ["Mailing"] }')).toEqual({
    run: 1,
  });

  for (const text of ['by e-mail', 'by']) {
    const { errors } = await server.request(`{ corpus(name: "stemmed") { term(text: "${text}") { text } } }`);
    expect(errors[0].extensions.code).toBe('BAD_USER_INPUT');
  }
});

test('a word added to the dictionary becomes a term', async () => {
  await createCorpus('chinese', ['他们昨天一起玩王者荣耀到深夜', '猫吃鱼']);
  expect(await getDocumentFrequencies('chinese', '{ prefix: "王者" }')).toEqual({ 王者: 1 });

  await server.graphql(UPDATE_MUTATION, { name: 'chinese', analyzer: { dictionary: ['王者荣耀'] } });
  expect(await getDocumentFrequencies('chinese', '{ prefix: "王者" }')).toEqual({ 王者荣耀: 1 });
  expect(await queryCorpus('chinese', 'document(key: "d0") { snippet(around: "王者荣耀", length: 6) }')).toEqual({
    document: { snippet: '玩王者荣耀到' },
  });
});

test('WHITESPACE preserves tokens', async () => {
  await createCorpus('tokenised', ['C++ e-mail 北京大学生', 'c++'], { tokenizer: 'WHITESPACE', lowercase: false });
  expect(await getDocumentFrequencies('tokenised')).toEqual({ 'C++': 1, 'c++': 1, 'e-mail': 1, 北京大学生: 1 });
});

describe('text beyond ASCII', () => {
  test.each([
    [
      'emoji',
      {},
      ['lovely ❤\ufe0f food', '❤\ufe0fgreat staff', 'great ✔\ufe0f view'],
      { lovely: 1, food: 1, great: 2, staff: 1, view: 1 },
    ],
    ['soft-hyphens', {}, ['Kran\u00adken\u00adhaus', 'Krankenhaus'], { krankenhaus: 2 }],
    ['persian-joiners', {}, ['می\u200cروم', 'میروم'], { میروم: 2 }],
    [
      'symbols',
      {},
      ['Widgetco™ phone', 'Widgetco phone', 'it´s fine'],
      { widgetco: 2, phone: 2, it: 1, s: 1, fine: 1 },
    ],
    ['dotted-index', {}, ['İzmir', 'izmir'], { izmir: 2 }],
    ['turkish', { language: 'tr' }, ['İzmir', 'izmir', 'Işık', 'ışık'], { izmir: 2, ışık: 2 }],
    ['thai', {}, ['สำหรับ', 'กำลังทำงาน', 'จำนวน', 'อำเภอ'], { สำหรับ: 1, กำลัง: 1, ทำงาน: 1, จำนวน: 1, อำเภอ: 1 }],
    [
      'japanese',
      { language: 'ja' },
      ['選挙の結果', '速報、選挙。', '経済と銀行', '経済、銀行。'],
      { 選挙: 2, の: 1, 結果: 1, 速報: 1, 経済: 2, と: 1, 銀行: 2 },
    ],
    [
      'traditional',
      { language: 'zh-Hant' },
      ['臺灣的學生還記得這個', '臺灣'],
      { 臺灣: 2, 的: 1, 學生: 1, 還: 1, 記得: 1, 這個: 1 },
    ],
  ])('%s', async (name, analyzer, texts, expectedFrequencies) => {
    await createCorpus(name, texts, analyzer);
    expect(await getDocumentFrequencies(name)).toEqual(expectedFrequencies);
  });

  test('a change of language re-indexes the texts, and applies to query terms and prefixes', async () => {
    await createCorpus('language', ['Işık', 'ışık']);
    expect(await getDocumentFrequencies('language')).toEqual({ işık: 1, ışık: 1 });

    await server.graphql(UPDATE_MUTATION, { name: 'language', analyzer: { language: 'tr' } });
    expect(await queryCorpus('language', 'analyzer { language } term(text: "IŞIK") { documentFrequency }')).toEqual({
      analyzer: { language: 'tr' },
      term: { documentFrequency: 2 },
    });
    expect(await getDocumentFrequencies('language', '{ prefix: "IŞ" }')).toEqual({ ışık: 2 });
  });
});

describe('stop lists', () => {
  test.each([
    ['en', "I've seen a dog and it's a pity we didn't stay", ['seen', 'dog', 'pity', 'stay']],
    ['el', 'η τιμή της από αυτός είναι όπως', ['τιμή']],
    ['hi', 'घर के कमरे में राम की किताब है', ['घर', 'कमरे', 'राम', 'किताब']],
    ['fr', "L'eau de la ville", ['eau', 'ville']],
  ])('%s drops the same words at query time and at index time', async (language, text, expectedTerms) => {
    const name = `stop-${language}`;
    const expectedFrequencies = Object.fromEntries(expectedTerms.map((term) => [term, 1]));
    await createCorpus(name, [text, '']);
    expect(await getDocumentFrequencies(name, `{ excludeStopWordLanguages: ["${language}"] }`)).toEqual(
      expectedFrequencies,
    );

    await server.graphql(UPDATE_MUTATION, { name, analyzer: { stopWordLanguages: [language] } });
    expect(await getDocumentFrequencies(name)).toEqual(expectedFrequencies);
  });

  test('every language can be excluded from a ranking', async () => {
    await createCorpus('all-languages', ['the giraffe', 'και']);
    const filter = `{ excludeStopWordLanguages: ${JSON.stringify(Object.keys(LANGUAGE_SAMPLES))} }`;
    expect(await getDocumentFrequencies('all-languages', filter)).toEqual({ giraffe: 1 });
  });
});

test('an unknown language is rejected with the list of supported ones, and changes nothing', async () => {
  await createCorpus('unchanged', ['the cats']);
  expect(await getDocumentFrequencies('unchanged', '{ excludeStopWordLanguages: ["en"] }')).toEqual({ cats: 1 });

  const responses = [
    await server.request(UPDATE_MUTATION, { name: 'unchanged', analyzer: { minLength: 4, stemmer: 'xx' } }),
    await server.request(
      '{ corpus(name: "unchanged") { terms(filter: { excludeStopWordLanguages: ["xx"] }) { totalCount } } }',
    ),
  ];
  for (const { errors } of responses) {
    expect(errors[0]).toMatchObject({
      message: expect.stringContaining('de, el, en'),
      extensions: { code: 'BAD_USER_INPUT' },
    });
  }
  expect(await getDocumentFrequencies('unchanged')).toEqual({ the: 1, cats: 1 });
});
