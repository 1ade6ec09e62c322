import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import writeWorkbook from 'write-excel-file/node';
import { readAllDocuments, toJsonLines, useTemporaryDirectory } from './support.ts';

const { directory, write } = useTemporaryDirectory();
const readDocuments = (name, content, options) => readAllDocuments(write(name, content), options);
const createWorkbook = (sheets) =>
  writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: 'yyyy-mm-dd' }))).toBuffer();
const LOW_LIMIT_OPTIONS = { env: { MAX_UNPACKED_BYTES: '5000' } };
const LIMIT_ERROR = { code: 'LIMIT_EXCEEDED', message: expect.stringContaining('MAX_UNPACKED_BYTES') };

describe('JSON', () => {
  const records = [
    { id: 1, text: 'a', Label: [' x ', 2], year: 2020, code: '12' },
    { id: 'b', text: '猫', Label: null, extra: { deep: [1] } },
  ];
  const documents = [
    { key: '1', text: 'a', labels: { label: ['x', '2'] }, metadata: { year: 2020, code: '12' } },
    { key: 'b', text: '猫', labels: { label: [] }, metadata: { extra: { deep: [1] } } },
  ];

  test.each([
    ['a.jsonl', toJsonLines(records)],
    ['a.ndjson', `\ufeff${toJsonLines(records).replaceAll('\n', '\r\n \r\n')}`],
    ['a.jsonl.gz', gzipSync(toJsonLines(records))],
    ['lines.json', toJsonLines(records).trimEnd()],
    ['array.json', JSON.stringify(records, null, 2)],
    ['array.json.gz', gzipSync(JSON.stringify(records))],
    ['lines-with-no-extension', toJsonLines(records)],
    ['array-with-no-extension', JSON.stringify(records)],
  ])('%s', async (name, content) => {
    expect(await readDocuments(name, content)).toEqual(documents);
  });

  test.each([
    ['an object', { Topic: ['x', 'y'], text: 'z' }],
    [
      "the API's list",
      [
        { scheme: 'Topic', names: ['x', 'y'] },
        { scheme: 'text', names: ['z'] },
      ],
    ],
  ])('labels as %s keep their schemes, and metadata stays flat', async (_, labels) => {
    expect(
      await readDocuments('a.jsonl', toJsonLines([{ text: 'a', labels, metadata: { id: 5, none: null } }])),
    ).toEqual([{ text: 'a', labels: { Topic: ['x', 'y'], text: ['z'] }, metadata: { id: 5, none: null } }]);
  });

  test('a field may first appear at the end of the file', async () => {
    const content = toJsonLines([...Array(30_000).fill({ text: 'early' }), { text: 'late', label: 'x', topic: 'y' }]);
    expect((await readDocuments('a.jsonl', content)).at(-1)).toEqual({
      text: 'late',
      labels: { label: ['x'] },
      metadata: { topic: 'y' },
    });
    expect((await readDocuments('a.jsonl', content, { label: ['topic'] })).at(-1).labels).toEqual({ topic: ['y'] });
  });

  test.each(['%s', '[%s]'])('long integers keep their digits in %s', async (form) => {
    const record = '{"id": 12345678901234567891, "text": "a", "label": 1.0, "n": [9007199254740993, 2]}';
    expect(await readDocuments('a.json', form.replace('%s', record))).toEqual([
      { key: '12345678901234567891', text: 'a', labels: { label: ['1'] }, metadata: { n: ['9007199254740993', 2] } },
    ]);
  });

  test.each([
    ['{"text":"a"}\n\n{"text":\n', 'row 3: expected one JSON value on each line'],
    ['{"text":"a"}\n7\n', 'row 2: expected an object, but found 7'],
    ['{"text":"a"}\n{"txet":"b"}\n', 'row 2: the field "text" is missing'],
    ['{"text":["a"]}\n{"text":"b"}\n', 'row 1: expected a text in column "text", but found a list'],
    ['{"text":"a","label":[{}]}\n', 'row 1: expected a string or a number in column "label"'],
    ['{"text":"a","id":1.2345678901234568e18}\n', 'expected an exact value in column "id"'],
    ['[{"text":"a"},{"text":"b"', 'row 2: expected one JSON array'],
    ['[{"text":"a"}][{"text":"b"}]', 'row 2: expected one JSON array'],
    ['[]', 'contains no data rows'],
  ])('%j is rejected', async (content, message) => {
    await expect(readDocuments('a.json', content)).rejects.toThrow(message);
  });
});

describe('xlsx', () => {
  test('reads the one sheet with data, below its title', async () => {
    const rows = [
      ['Survey'],
      [],
      ['ID', 'Text', 'Class', 'day', 'ok'],
      [1, ' 猫 ', 2, new Date('2024-01-31'), true],
      [],
      ['007', null, null],
    ];
    expect(await readDocuments('a.xlsx', await createWorkbook({ Empty: [[null]], Data: rows }))).toEqual([
      { key: '1', text: ' 猫 ', labels: { class: ['2'] }, metadata: { day: '2024-01-31', ok: true } },
      { key: '007', text: '', labels: { class: [] } },
    ]);
  });

  test('several sheets with data need --sheet', async () => {
    const content = await createWorkbook({ Train: [['text'], ['a']], Test: [['text'], ['b']] });
    await expect(readDocuments('a.xlsx', content)).rejects.toThrow(/several sheets.*--sheet: "Train", "Test"/);
    await expect(readDocuments('a.xlsx', content, { sheet: 'Dev' })).rejects.toThrow(/no sheet "Dev".*"Train", "Test"/);
    expect(await readDocuments('a.xlsx', content, { sheet: 'Test' })).toEqual([{ text: 'b' }]);
  });

  /** A workbook whose row 2 is `cellsXml`, below the headings text and x. */
  async function createRawWorkbook(cellsXml, calculationXml = '') {
    const parts = unzipSync(await createWorkbook({ Data: [['text', 'x'], ['placeholder']] }));
    const replaceXml = (path, pattern, xml) => (parts[path] = strToU8(strFromU8(parts[path]).replace(pattern, xml)));
    replaceXml('xl/worksheets/sheet1.xml', /<row r="2".*<\/row>/s, `<row r="2">${cellsXml}</row>`);
    replaceXml('xl/workbook.xml', '</workbook>', `${calculationXml}</workbook>`);
    return zipSync(parts);
  }

  test.each([
    ['<c r="A2" t="str"><f>"a"</f><v>a</v></c><c r="B2"><f>1-1</f><v>0</v></c>', { text: 'a', metadata: { x: 0 } }],
    [
      '<c r="A2" t="str"><f>""</f><v/></c><c r="B2"><f t="shared" si="0"/><v>2</v></c>',
      { text: '', metadata: { x: 2 } },
    ],
    ['<c r="A2" t="str"><v>#N/A</v></c><c r="B2" t="e"><f>1/0</f><v>#DIV/0!</v></c>', { text: '#N/A' }],
  ])('a formula is read as its stored result: %s', async (cellsXml, expected) => {
    expect(await readDocuments('a.xlsx', await createRawWorkbook(cellsXml))).toEqual([expected]);
  });

  test.each([
    ['runs of rich text', '<is><r><t>a &amp; </t></r>\n<r><t>b</t></r></is>', 'a & b'],
    ['a phonetic guide', '<is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is>', '東京'],
    ['CDATA and a comment', '<!-- <c r="Z9"/> --><is><t><![CDATA[<v>1</v>]]></t></is>', '<v>1</v>'],
    ['escaped characters', '<is><t>a_x000D_\r\nb_x005F_x0041_&#13;</t></is>', 'a\r\nb_x0041_\r'],
  ])('an inline string with %s, in a cell without an address', async (_, xml, text) => {
    expect(
      await readDocuments('a.xlsx', await createRawWorkbook(`<c t="inlineStr">${xml}</c><c><v>2</v></c>`)),
    ).toEqual([{ text, metadata: { x: 2 } }]);
  });

  test.each([
    ['yyyy-mm-dd HH:mm:ss UTC', 45_418.3125, '2024-05-06T07:30:00'],
    ['[$-409]d\\-mmm\\-yy;@', 45_418, '2024-05-06'],
    ['yyyy"年"m"月"d"日"', 1, '1900-01-01'],
    ['dd/mm/yyyy hh:mm:ss.000', 45_418 + 1.5 / 86_400, '2024-05-06T00:00:01.5'],
    ['h:mm AM/PM', 0.75, '18:00:00'],
    ['[h]:mm:ss', 1.0625, 'PT25H30M'],
    ['0.0 "days"', 2.5, 2.5],
    ['#,##0.00;[Red]-#,##0.00', 45_418, 45_418],
  ])('a number in the format %s', async (format, value, x) => {
    const content = await createWorkbook({
      Data: [
        ['text', 'x'],
        ['a', { value, type: Number, format }],
      ],
    });
    expect(await readDocuments('a.xlsx', content)).toEqual([{ text: 'a', metadata: { x } }]);
  });

  test('dates may count from 1904', async () => {
    const parts = unzipSync(
      await createWorkbook({
        Data: [
          ['text', 'x'],
          ['a', { value: 1, type: Number, format: 'yyyy-mm-dd' }],
        ],
      }),
    );
    parts['xl/workbook.xml'] = strToU8(
      strFromU8(parts['xl/workbook.xml']).replace('<sheets', '<workbookPr date1904="1"/><sheets'),
    );
    expect((await readDocuments('a.xlsx', zipSync(parts)))[0].metadata).toEqual({ x: '1904-01-02' });
  });

  test('a damaged or incomplete part is rejected', async () => {
    const parts = unzipSync(await createWorkbook({ Data: [['text'], ['parcel']] }));
    const damaged = Buffer.from(zipSync(parts, { level: 0 }));
    damaged.write('parcem', damaged.indexOf('parcel'));
    await expect(readDocuments('a.xlsx', damaged)).rejects.toThrow(/invalid xlsx workbook.*CRC/);
    const sheet = 'xl/worksheets/sheet1.xml';
    parts[sheet] = strToU8(strFromU8(parts[sheet]).replace(/<row r="2".*/s, ''));
    await expect(readDocuments('a.xlsx', zipSync(parts))).rejects.toThrow('sheet1.xml ends inside an element');
  });

  test("XlsxWriter's placeholder 0 is not a formula's result", async () => {
    const content = await createRawWorkbook('<c r="A2"><f>) great</f><v>0</v></c>', '<calcPr fullCalcOnLoad="1"/>');
    await expect(readDocuments('a.xlsx', content)).rejects.toThrow('cell A2 in column "text" is a formula');
  });

  test('a sheet of notes does not require --sheet', async () => {
    const content = await createWorkbook({ Notes: [['Exported in May']], Data: [['text'], ['a']] });
    expect(await readDocuments('a.xlsx', content)).toEqual([{ text: 'a' }]);
  });

  test('a stray cell in the far corner is rejected before the sheet is allocated', async () => {
    const parts = unzipSync(await createWorkbook({ Data: [['text'], ['stray']] }));
    const sheet = 'xl/worksheets/sheet1.xml';
    parts[sheet] = strToU8(strFromU8(parts[sheet]).replace('r="2"', 'r="900000"').replace('"A2"', '"XFD900000"'));
    await expect(readDocuments('a.xlsx', zipSync(parts))).rejects.toThrow(/extends to XFD900000.*Clear stray cells/);
  });

  test('a truncated, xls or oversized workbook is rejected', async () => {
    const content = await createWorkbook({ Data: [['text'], ['a'.repeat(30_000)]] });
    await expect(readDocuments('a.xlsx', content.subarray(0, 900))).rejects.toThrow(
      'a.xlsx is a truncated or invalid xlsx workbook',
    );
    await expect(readDocuments('a.xls', Buffer.from('d0cf11e0a1b11ae1', 'hex'))).rejects.toThrow(
      'Save it as plain xlsx or CSV',
    );
    await expect(readDocuments('a.xlsx', content, LOW_LIMIT_OPTIONS)).rejects.toMatchObject(LIMIT_ERROR);
  });
});

describe('Parquet', () => {
  const createParquet = (columns, options) =>
    Buffer.from(
      parquetWriteBuffer({ columnData: Object.entries(columns).map(([name, data]) => ({ name, data })), ...options }),
    );

  test("Hugging Face's ClassLabel gives names, with -1 as unlabelled, across row groups", async () => {
    const features = { label: { _type: 'ClassLabel', names: ['neg', 'pos'] } };
    const kvMetadata = [{ key: 'huggingface', value: JSON.stringify({ info: { features } }) }];
    const content = createParquet({ text: ['a', null, '猫'], label: [1n, -1n, 0n] }, { kvMetadata, rowGroupSize: 2 });
    expect(await readDocuments('a.parquet', content)).toEqual([
      { text: 'a', labels: { label: ['pos'] } },
      { text: '', labels: { label: [] } },
      { text: '猫', labels: { label: ['neg'] } },
    ]);
  });

  test('a list is several labels', async () => {
    const schema = [
      { name: 'root', num_children: 2 },
      { name: 'text', type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'REQUIRED' },
      { name: 'labels', converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      { name: 'element', type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'OPTIONAL' },
    ];
    const documents = await readDocuments(
      'a.parquet',
      createParquet({ text: ['a', 'b'], labels: [['x', 'y'], []] }, { schema }),
    );
    expect(documents.map(({ labels }) => labels.labels)).toEqual([['x', 'y'], []]);
  });

  test("pandas's index is the key, 64-bit integers keep their digits, and NaN is empty", async () => {
    const content = createParquet({
      text: ['a', 'b'],
      label: [1, Number.NaN],
      __index_level_0__: [2n ** 62n + 1n, 3n],
    });
    expect(await readDocuments('a.parquet', content)).toEqual([
      { key: '4611686018427387905', text: 'a', labels: { label: ['1'] } },
      { key: '3', text: 'b', labels: { label: [] } },
    ]);
  });

  test('a truncated or oversized file is rejected', async () => {
    const content = createParquet({ text: ['a'.repeat(30_000)] });
    await expect(readDocuments('a.parquet', content.subarray(0, -5))).rejects.toThrow(
      'a.parquet is a truncated or invalid Parquet file',
    );
    await expect(readDocuments('a.parquet', content, LOW_LIMIT_OPTIONS)).rejects.toMatchObject(LIMIT_ERROR);
  });
});

test.each([
  ['MAX_ROW_CHARACTERS', 'a.jsonl', async () => `{"text":"a"}\n{"text":"${'b'.repeat(1e6)}"}\n`],
  ['MAX_ROW_CHARACTERS', 'a.json', async () => `[{"text":"a"},{"text":"${'b'.repeat(1e6)}"}]`],
  ['MAX_FILE_FIELDS', 'a.jsonl', async () => '{"text":"a","b":1}\n{"text":"a","c":1,"d":1}\n'],
  ['MAX_WORKBOOK_BYTES', 'a.xlsx', () => createWorkbook({ Data: [['text'], ['a']] })],
  ['MAX_WORKBOOK_CELLS', 'a.xlsx', () => createWorkbook({ Data: [['text', 'n'], ['a']] })],
])('%s limits %s', async (setting, name, createContent) => {
  await expect(readDocuments(name, await createContent(), { env: { [setting]: '3' } })).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining(`is over the limit of 3 (${setting})`),
  });
});

describe('a zip archive', () => {
  test("ignores macOS's hidden files, and rejects several files or a nested archive", async () => {
    const csv = strToU8('text\na\n');
    const archive = zipSync({ 'data/a.csv': csv, '__MACOSX/data/._a.csv': csv });
    expect(await readDocuments('a.zip', archive)).toEqual([{ text: 'a' }]);
    await expect(readDocuments('a.zip', zipSync({ 'a.csv': csv, 'b.csv': csv }))).rejects.toThrow(
      'found 2: "a.csv", "b.csv"',
    );
    await expect(readDocuments('a.zip', zipSync({ 'b.zip': archive }))).rejects.toThrow('is a nested zip archive');
  });

  test('is rejected past the decompression limit', async () => {
    const archive = zipSync({ 'a.csv': strToU8(`text\n${'a\n'.repeat(5000)}`) });
    await expect(readDocuments('a.zip', archive, LOW_LIMIT_OPTIONS)).rejects.toMatchObject(LIMIT_ERROR);
  });
});

describe('a directory', () => {
  test('has a subdirectory for each label', async () => {
    const files = {
      'pos/1.txt': '猫',
      'neg/deep/1.txt': 'b',
      'neg/2': '',
      'neg/.DS_Store': 'x',
      '.git/a': 'x',
      README: 'x',
    };
    for (const [name, content] of Object.entries(files)) write(`reviews/${name}`, content);
    expect(await readAllDocuments(join(directory, 'reviews'))).toEqual([
      { key: 'neg/2', text: '', labels: { label: ['neg'] } },
      { key: 'neg/deep/1.txt', text: 'b', labels: { label: ['neg'] } },
      { key: 'pos/1.txt', text: '猫', labels: { label: ['pos'] } },
    ]);
  });

  test('names the file that it cannot decode, and rejects a directory with no subdirectories', async () => {
    write('latin/a/1.txt', Buffer.from([0xe9]));
    await expect(readAllDocuments(join(directory, 'latin'))).rejects.toThrow(/1\.txt is not valid UTF-8/);
    await expect(readAllDocuments(join(directory, 'latin/a'))).rejects.toThrow(
      'one subdirectory of text files for each label',
    );
  });
});
