import { beforeAll, describe, expect, test } from '@jest/globals';
import { Random } from '../model/random.ts';
import { useServer } from '../support/use-server.ts';
import { addCorpus } from './term-corpus.ts';

const server = useServer();
const toLiteral = JSON.stringify;
const listKeys = async (query, where) =>
  (await query(`documents(where: ${where}) { nodes { key } }`)).documents.nodes.map(({ key }) => Number(key));

describe('text in a query', () => {
  let query;
  beforeAll(async () => {
    const texts = [
      'the election',
      'an election',
      'electioneering',
      'they agreed terms',
      'willing',
      'C++ is not working',
    ];
    query = await addCorpus(
      server,
      'stems',
      texts.map((text) => [text]),
      { stemmer: 'en', stopWords: ['will', 'not'] },
    );
  });

  test.each([
    ['containing: ["election"]', [0, 1]],
    ['containing: [" Elections "]', [0, 1]],
    ['containing: ["election"], exact: true', [2]],
    ['containing: ["Election"], exact: true', []],
    ['notContaining: ["election"], exact: true', [0, 1, 3, 4, 5]],
    // The stem "agre" stems to "agr", which no document has.
    ['containing: ["agre"]', [3]],
    ['containingAny: ["agre term", "will"], exact: true', [3, 4]],
    ['containing: ["is not working"]', [5]],
  ])('%s', async (conditions, expected) => {
    expect(await listKeys(query, `{ ${conditions} }`)).toEqual(expected);
  });

  test('term and snippet take exact, and a term filter prefers the exact spelling', async () => {
    expect(
      await query(`typed: term(text: "election") { text documentFrequency surfaceForm }
        listed: term(text: "election", exact: true) { text documentFrequency surfaceForm }
        terms(filter: { texts: ["election"] }) { nodes { text } }
        document(key: "0") {
          typed: snippet(around: "election", length: 8) listed: snippet(around: "election", exact: true, length: 3)
        }`),
    ).toEqual({
      typed: { text: 'elect', documentFrequency: 2, surfaceForm: 'election' },
      listed: { text: 'election', documentFrequency: 1, surfaceForm: 'electioneering' },
      terms: { nodes: [{ text: 'election' }] },
      document: { typed: 'election', listed: 'the' },
    });
  });

  test.each([
    ['C++', 'drops "++", and leaves only "c"'],
    ['not working', 'drops "not", and leaves only "work"'],
    ['will', 'drops it. Pass `exact: true`'],
    ['', 'drops it'],
    ['a '.repeat(65), 'at most 64 words'],
    ['a'.repeat(5000), 'at most 4096 characters'],
  ])('rejects %.20s', async (text, message) => {
    const literal = toLiteral(text);
    for (const fields of [
      `term(text: ${literal}) { text }`,
      `documents(where: { notContaining: [${literal}] }) { totalCount }`,
      `document(key: "0") { snippet(around: ${literal}) }`,
      `document(key: "0") { highlights(texts: [${literal}]) { start } }`,
    ]) {
      const { errors } = await server.request(`{ corpus(name: "stems") { ${fields} } }`);
      expect(errors).toMatchObject([
        { message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT' } },
      ]);
    }
  });

  test('a Chinese phrase is segmented, but a stored word is not segmented again', async () => {
    const chinese = await addCorpus(server, 'chinese', [
      ['我玩王者荣耀'],
      ['荣耀王者'],
      ['他也不会再来了'],
      ['再，来'],
    ]);
    expect(await listKeys(chinese, '{ containing: ["王者荣耀"] }')).toEqual([0]);
    expect(await chinese('analyze(text: "再来")')).toEqual({ analyze: ['再', '来'] });
    expect(await listKeys(chinese, '{ containing: ["再来"] }')).toEqual([2]);
    const { terms } = await chinese('terms { nodes { text } }');
    for (const { text } of terms.nodes)
      expect((await chinese(`term(text: "${text}") { text }`)).term).toEqual({ text });
  });

  test('stripPatterns apply to documents but not to queries, and offsets are those of the original', async () => {
    const text = 'Subject: cod\n<p>Fish &amp; <b>chips</b>, caf&eacute; http://cod.example/';
    const analyzer = { stripHtml: true, stripUrls: true, stripPatterns: ['\\A.*'] };
    const stripped = await addCorpus(server, 'stripped', [[text]], analyzer);
    const { document } = await stripped(
      'document(key: "0") { text tokens highlights(texts: ["Fish chips", "Café", "cod"]) { start end } }',
    );
    expect(document).toMatchObject({ text, tokens: ['fish', 'chips', 'café'] });
    expect(document.highlights.map(({ start, end }) => text.slice(start, end))).toEqual([
      'Fish &amp; <b>chips',
      'caf&eacute;',
    ]);

    const body = await (await fetch(`${server.url}/corpora/stripped/export`)).text();
    expect(JSON.parse(body.split('\n')[0]).corpus.analyzer).toMatchObject(analyzer);
    const restored = await fetch(`${server.url}/corpora/restored`, {
      method: 'PUT',
      headers: { 'content-type': 'application/x-ndjson' },
      body,
    });
    expect(restored.ok).toBe(true);
    expect(
      await server.graphql('{ corpus(name: "restored") { termCount analyzer { stripHtml stripUrls stripPatterns } } }'),
    ).toEqual({
      corpus: { termCount: 3, analyzer },
    });
  });
});

describe('a phrase has the counts that an index of n-grams gives', () => {
  const WORDS = ['civil', 'war', 'wars', 'of', 'War,', 'peace', 'e-mail', '王者荣耀'];
  const PHRASES = [
    'civil war',
    'war war',
    'war of peace',
    'Civil Wars, peace',
    'e-mail',
    '王者荣耀',
    'mail e',
    'peace e-mail',
    'war absent',
    'mail mail',
    'war',
    'peace civil',
  ];
  const TERM_FIELDS = `text documentFrequency occurrences idf entropy conditionalEntropy informationGain gainRatio
    symmetricUncertainty klDivergence expectedCrossEntropy miAvg(smoothing: 0.5) miMax chi2Avg chi2Max chi2 pValue
    distribution { documentCount shares { group { name } count } }
    associations { group { name } withTermInGroup withTermOutside chi2 pValue fisherPValue logLikelihoodRatio npmi bns jlh gnd }
    documents(first: 200) { nodes { key } }
    related(filter: { texts: ["civil", "war", "peace", "mail"] }) { term { text } sharedDocuments npmi }`;
  const queries = [];

  beforeAll(async () => {
    const { drawList, pick, sample } = new Random(1);
    const rows = drawList(120, 120, () => [
      drawList(0, 12, () => pick(WORDS)).join(' '),
      ...sample(['x', 'y', 'z'], 0, 2),
    ]);
    for (const maxNgram of [3, 2, 1])
      queries.push(await addCorpus(server, `ngrams-${maxNgram}`, rows, { maxNgram, stemmer: 'en', stopWords: ['of'] }));
  });

  async function expectSameResults(fields) {
    const [expected, ...others] = await Promise.all(queries.map((query) => query(fields)));
    expect(others).toEqual([expected, expected]);
    return expected;
  }

  test.each(PHRASES)('%s', async (phrase) => {
    const text = toLiteral(phrase);
    const { term } = await expectSameResults(`term(text: ${text}) { ${TERM_FIELDS} }
      filtered: term(text: ${text}, ungrouped: true, where: { notContaining: ["peace civil"] }) { documentFrequency occurrences }
      all: documents(where: { containing: [${text}, "war peace", "civil"] }, first: 200) { nodes { key } }
      any: documents(where: { containingAny: [${text}, "war peace", "王者"] }, first: 200) { nodes { key } }
      none: documents(where: { notContaining: [${text}] }) { totalCount }
      documents(first: 30) { nodes { snippet(around: ${text}, length: 20) highlights(texts: [${text}]) { start end } } }`);
    expect(term === null).toBe(['war absent', 'mail mail'].includes(phrase));
  });

  test('in termMatrix, and after a write', async () => {
    const fields = `termMatrix(texts: ${toLiteral([...PHRASES, 'e-mail war', 'war civil'])}) { texts groups { name } groupSizes counts }`;
    const before = (await expectSameResults(fields)).termMatrix.counts[0];
    for (const maxNgram of [1, 2, 3]) {
      await server.graphql(`mutation { addDocuments(corpus: "ngrams-${maxNgram}",
        documents: [{ text: "civil war, civil war", labels: [{ names: ["y"] }] }]) { __typename } }`);
    }
    expect((await expectSameResults(fields)).termMatrix.counts[0]).toEqual([before[0], before[1] + 1, before[2]]);
  });
});

describe('termMatrix', () => {
  let query;
  beforeAll(async () => {
    const rows = [['cat cat dog', '10'], ['big cat', '2'], ['dog', '2'], ['cat']];
    query = await addCorpus(server, 'matrix', [
      ...rows,
      ...Array.from({ length: 2000 }, (_, index) => ['', `empty${index}`]),
    ]);
  });

  test('counts documents by group, in the order of texts and of names', async () => {
    const { termMatrix } =
      await query(`termMatrix(texts: ["Cat", "absent", "big cat", "dog", "Cat"], where: { keys: ["0", "1", "2", "3"] }) {
      texts groups { name } groupSizes counts }`);
    expect(termMatrix).toEqual({
      texts: ['Cat', 'absent', 'big cat', 'dog', 'Cat'],
      groups: [{ name: '2' }, { name: '10' }],
      groupSizes: [2, 1],
      counts: [
        [1, 1],
        [0, 0],
        [1, 0],
        [1, 1],
        [1, 1],
      ],
    });
  });

  test('returns a large matrix, and charges every copy of it to MAX_COST', async () => {
    const request = (textCount, fields) =>
      server.request(
        `query ($texts: [String!]!) { corpus(name: "matrix") { termMatrix(texts: $texts) { ${fields} } } }`,
        {
          texts: Array(textCount).fill('dog'),
        },
      );
    const { counts } = (await request(1200, 'counts')).data.corpus.termMatrix;
    expect([counts.length, counts.at(-1).length, counts.at(-1).slice(0, 3)]).toEqual([1200, 2002, [1, 1, 0]]);
    for (const response of [
      await request(5000, 'texts'),
      await request(1200, 'a: counts b: counts c: counts d: counts'),
    ])
      expect(response.errors).toMatchObject([{ extensions: { code: 'LIMIT_EXCEEDED' } }]);
  });

  test('is declared as a list of lists', async () => {
    const { __type } = await server.graphql(
      '{ __type(name: "TermMatrix") { fields { name type { ofType { kind } } } } }',
    );
    expect(__type.fields).toContainEqual({ name: 'counts', type: { ofType: { kind: 'LIST' } } });
  });
});

describe('keywords', () => {
  let corpusCount = 0;
  /** Each of `texts` is in the group three times. */
  async function getKeywords(texts, analyzer = {}, args = 'first: 8') {
    const rows = [...texts, ...texts, ...texts].map((text) => [text, 'group']);
    const query = await addCorpus(server, `keywords-${corpusCount++}`, [...rows, ['other', 'rest']], analyzer);
    return (await query(`labelScheme { group(name: "group") { keywords(${args}) } }`)).labelScheme.group.keywords;
  }

  test.each([
    ['extends a term to its phrase', ['Tony Blair, the Bank of England'], {}, ['bank of england', 'tony blair']],
    [
      'shows the stop words that the analyzer drops',
      ['Bank of England'],
      { stopWordLanguages: ['en'] },
      ['bank of england'],
    ],
    [
      'shows spellings instead of stems',
      ['governing ministers.', 'economy'],
      { stemmer: 'en', maxNgram: 2 },
      ['economy', 'governing ministers'],
    ],
    ['skips other forms of a word, and numbers', ['airline. airlines. 1993', 'airline'], {}, ['airline']],
    ['needs over half of the documents', ['red. red wings', 'red'], {}, ['red', 'red wings']],
    ['stops at a line break, and may end in a particle', ['please\ntop-up'], {}, ['please', 'top-up']],
    ['lists no fragment of a longer phrase', ['aa bb cc dd ee'], {}, ['aa', 'bb', 'cc', 'dd', 'ee']],
    ['joins Chinese words', ['王者荣耀，的，汽车，车', '汽车'], {}, ['汽车', '王者荣耀']],
    ['omits the stop words of the language', ['der, the'], { language: 'de-AT' }, ['the']],
  ])('%s', async (_, texts, analyzer, expected) => {
    expect(await getKeywords(texts, analyzer)).toEqual(expected);
  });

  test('shows the spelling of a term that lies beyond the sampled part of the texts', async () => {
    expect(await getKeywords([`${'. '.repeat(3000)}governing`], { stemmer: 'en' })).toEqual(['governing']);
  });
});

test('surfaceForm samples the whole corpus', async () => {
  const texts = Array.from({ length: 3000 }, (_, index) =>
    index < 500 ? 'Runs' : index === 2999 ? 'jumped' : 'RUNNING',
  );
  const query = await addCorpus(
    server,
    'surface',
    texts.map((text) => [text]),
    { stemmer: 'en' },
  );
  expect((await query('terms { nodes { surfaceForm } }')).terms.nodes).toEqual([
    { surfaceForm: 'running' },
    { surfaceForm: 'jumped' },
  ]);
});
