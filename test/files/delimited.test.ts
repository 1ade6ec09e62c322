import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { readAllDocuments, openTestTable, useTemporaryDirectory } from './support.ts';

const { write } = useTemporaryDirectory();
const readDocuments = (name, content, options) => readAllDocuments(write(name, content), options);
const readTexts = async (...args) => (await readDocuments(...args)).map(({ text }) => text);

const CLEAN = 'id,text,label\n1,"one, and; all",a\n2,"two\nlines ""here""",b\n3,猫 café,a\n';
const DOCUMENTS = [
  { key: '1', text: 'one, and; all', labels: { label: ['a'] } },
  { key: '2', text: 'two\nlines "here"', labels: { label: ['b'] } },
  { key: '3', text: '猫 café', labels: { label: ['a'] } },
];
const replaceDelimiter = (delimiter) => CLEAN.replace(/,(?! and)/g, delimiter);

describe('variants give the same documents as the clean file', () => {
  test.each([
    ['commas', CLEAN],
    ['semicolons', replaceDelimiter(';')],
    ['tabs', replaceDelimiter('\t')],
    ['a space after each comma', replaceDelimiter(', ')],
    ['CRLF', CLEAN.replace(/\n(?!lines)/g, '\r\n')],
    ['CR', CLEAN.replace(/\n(?!lines)/g, '\r')],
    ['mixed line ends', CLEAN.replace('\n', '\r\n')],
    ['no last line end', CLEAN.trimEnd()],
    ['a BOM', `\ufeff${CLEAN}`],
    ['UTF-16LE', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
    ['empty rows', `\n${CLEAN.replace('\n3', '\n\n,,\n  \n""\n3')},,\n\n`],
    ['a title', `Survey of 2024\n${CLEAN}`],
    ['a title as Excel saves it', `"Survey, final",,\r\n,,\r\n${CLEAN}`],
    ['a title with a comma, above semicolons', `Survey, final\n${replaceDelimiter(';')}`],
    ['a title with quotation marks', `The "final" survey\n${CLEAN}`],
    ['group names above the header', `Document,,Annotation\n${CLEAN}`],
    ['details above the table', `Exported,today\nCategory,news\n\n${CLEAN}`],
    ["Excel's separator line", `sep=;\n${replaceDelimiter(';')}`],
    ['a delimiter at the end of each row', CLEAN.replace(/([ab])\n/g, '$1,\n')],
    ['gzip', gzipSync(CLEAN)],
  ])('%s', async (_, content) => {
    expect(await readDocuments('a.csv', content)).toEqual(DOCUMENTS);
  });

  test('quoted cells with arbitrary content', async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a猫 ,;\t"\n\r'.split('')) });
    const file = fc.tuple(fc.array(cell, { minLength: 1 }), fc.constantFrom(',', ';'), fc.constantFrom('\n', '\r\n'));
    const property = fc.asyncProperty(file, async ([cells, delimiter, lineEnd]) => {
      const rows = cells.map((text, index) => `${index}${delimiter}"${text.replaceAll('"', '""')}"`);
      expect(await readTexts('a.csv', [`id${delimiter}text`, ...rows].join(lineEnd))).toEqual(cells);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe('header and delimiter detection', () => {
  test('a title above headings that are named only in flags', async () => {
    expect(await readTexts('a.csv', 'Reviews\nbody;stars\nfine, really;4\n', { text: ['body'] })).toEqual([
      'fine, really',
    ]);
  });

  test('a row whose label is "text" is not the header', async () => {
    await expect(readDocuments('a.csv', 'body,kind\nhi,text\nho,image\n')).rejects.toThrow('no column named "text"');
  });

  test('one column keeps its commas and semicolons', async () => {
    expect(await readTexts('a.csv', 'text\na, b\nc; d\n"e, f"\n')).toEqual(['a, b', 'c; d', 'e, f']);
  });

  test('the summary counts empty rows between data rows', async () => {
    const { format } = await openTestTable(write('a.csv', 'Title\ntext,label\na,x\n,\n\nb,y\n\n'));
    expect(format).toBe('text separated by ",", with quoting, header in row 2, empty rows skipped: 2');
  });

  test('a totals row is skipped only if it has the sum of a column', async () => {
    const content = 'text;price\na;1.000,5\nb;2\nTotal;';
    const table = await openTestTable(write('a.csv', `${content}1.002,5\n`));
    expect(table.format).toContain('totals in row 4 skipped');
    expect(await readTexts('a.csv', `${content}1.002,5\n`)).toEqual(['a', 'b']);
    expect(await readTexts('a.csv', `${content}7\n`)).toEqual(['a', 'b', 'Total']);
  });

  test('--delimiter overrides', async () => {
    expect(await readTexts('a.txt', 'id|text\n1|a,b\n', { delimiter: '|' })).toEqual(['a,b']);
  });
});

describe('quotation marks', () => {
  test('quote a TSV file that parses strictly that way', async () => {
    const path = write('a.tsv', 'text\tlabel\n"a ""b""\nc"\tx\n');
    expect((await readAllDocuments(path))[0].text).toBe('a "b"\nc');
    expect((await openTestTable(path)).format).toContain('with quoting');
  });

  test.each([
    ['one is never closed', ['"a', 'b', 'c']],
    ['one closes early', ['"a" said b', '"c"']],
    ['one is inside a cell', ['"a"', 'a 5" disk']],
    ['two would pair up across rows', ['"a', 'b', 'c"']],
    ['the stray one comes late', [...Array(60_000).fill('"a"'), '"b" c']],
  ])('are text in a TSV file where %s', async (_, cells) => {
    const path = write('a.tsv', `text\tlabel\n${cells.map((cell) => `${cell}\tx\n`).join('')}`);
    expect((await readAllDocuments(path)).map(({ text }) => text)).toEqual(cells);
    expect((await openTestTable(path)).format).toContain('quotation marks read as text');
  });

  test('follow --quote', async () => {
    expect(await readTexts('a.tsv', 'id\ttext\n1\t"a"\n', { quote: false })).toEqual(['"a"']);
    await expect(readDocuments('a.tsv', 'id\ttext\n1\t"a\n', { quote: true })).rejects.toThrow('row 2: a quoted cell');
  });

  test('are text inside an unquoted cell of a CSV file', async () => {
    expect(await readTexts('a.csv', 'id,text\n1,a 5" disk\n2,"b, c"\n')).toEqual(['a 5" disk', 'b, c']);
  });

  test.each(['1,a', '1,a 5" disk'])('never consume a row of a CSV file, after %s', async (first) => {
    const content = `id,text\n${first}\n2,"open\n3,"closed"\n`;
    await expect(readDocuments('a.csv', content)).rejects.toThrow(
      /a\.csv, row 3: a quoted cell in column 2 is not closed.*--quote off/,
    );
  });
});

describe("R's write.table escapes a quotation mark with a backslash", () => {
  const texts = ['say "hi", ok', 'a 5" disk', '"quoted"', 'C:\\data\\new', 'plain'];
  const writeTable = (cells, delimiter) =>
    [['"text"', '"n"'], ...cells.map((text, index) => [`"${index + 1}"`, `"${text.replaceAll('"', '\\"')}"`, index])]
      .map((row) => `${row.join(delimiter)}\n`)
      .join('');

  test.each([' ', '\t', ',', ';'])('with the delimiter %j', async (delimiter) => {
    expect(await readTexts('a.txt', writeTable(texts, delimiter))).toEqual(texts);
  });

  test('far into the file', async () => {
    const cells = [...Array(6000).fill('plain'), ...texts];
    expect(await readTexts('a.txt', writeTable(cells, '\t'))).toEqual(cells);
  });

  test('but a backslash that ends a cell of a valid CSV file is text', async () => {
    expect(await readTexts('a.csv', '"text","n"\n"C:\\",1\n"a \\""b",2\n')).toEqual(['C:\\', 'a \\"b']);
  });
});

describe('encodings', () => {
  const windows1252Bytes = Buffer.from('text\ncaf\xe9 \x93x\x94\n', 'latin1');

  test('bytes that are not UTF-8 are rejected, naming --encoding', async () => {
    await expect(readDocuments('a.csv', windows1252Bytes)).rejects.toThrow(
      /a\.csv is not valid UTF-8.*gb18030.*windows-1252/,
    );
  });

  test('invalid bytes at the end of a long file are rejected', async () => {
    const content = Buffer.from(`text\n${'a\n'.repeat(150_000)}猫`).subarray(0, -1);
    await expect(readDocuments('a.csv', content)).rejects.toThrow('is not valid UTF-8');
  });

  test('--encoding decodes them, unless there is a BOM', async () => {
    expect(await readTexts('a.csv', windows1252Bytes, { encoding: 'windows-1252' })).toEqual(['café “x”']);
    expect(await readTexts('a.csv', Buffer.from('text\n\xc3\xa8\n', 'latin1'), { encoding: 'gb18030' })).toEqual([
      '猫',
    ]);
    expect(await readTexts('a.csv', '\ufefftext\n猫\n', { encoding: 'windows-1252' })).toEqual(['猫']);
    await expect(readDocuments('a.csv', windows1252Bytes, { encoding: 'klingon' })).rejects.toThrow(
      '"klingon" is not a known encoding',
    );
  });

  test('a character may span two chunks', async () => {
    const text = '猫😀'.repeat(100_000);
    expect(await readTexts('a.csv', `text\n${text}\n`)).toEqual([text]);
  });
});

describe('invalid files', () => {
  test.each([
    ['id,text\n1,a\n2,b,c\n', 'a.csv, row 3: expected 2 cells, as in the header, but found 3.'],
    ['Title\n\nid,text,label\n1,"a\nb",x\n\n2,b\n', 'a.csv, row 6: expected 3 cells, as in the header, but found 2.'],
    ['Title\n\nid,text\n1,a\n2,"b\n', 'a.csv, row 5: a quoted cell in column 2 is not closed'],
    ['id\ttext\n1\t"a\nb"\n2\tb\tc\n', 'a.csv, row 3: expected 2 cells, as in the header, but found 3.'],
    ['id,text\n', 'a.csv contains no data rows.'],
    ['', 'a.csv contains no data rows.'],
  ])('%j', async (content, message) => {
    await expect(readDocuments('a.csv', content)).rejects.toThrow(message);
  });

  test('a truncated gzip file', async () => {
    await expect(readDocuments('a.csv.gz', gzipSync(CLEAN).subarray(0, -9))).rejects.toThrow(
      'a.csv.gz is truncated or invalid gzip: unexpected end of file.',
    );
  });

  test('a gzip file whose decompressed size exceeds the limit', async () => {
    const promise = readDocuments('a.csv.gz', gzipSync(`text\n${'a\n'.repeat(1e6)}`), {
      env: { MAX_UNPACKED_BYTES: '1000' },
    });
    await expect(promise).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringMatching(/a\.csv\.gz.*1,000.*MAX_UNPACKED_BYTES/),
    });
  });

  test('a gzip file whose compression ratio exceeds the limit', async () => {
    const content = Buffer.concat([gzipSync('text\n'), ...Array(20_000).fill(gzipSync('a\n'.repeat(2 ** 19)))]);
    await expect(readDocuments('a.csv.gz', content)).rejects.toThrow(/a\.csv\.gz .* 100 \(MAX_UNPACKED_RATIO\)/);
  });

  test('a row past the limit', async () => {
    const promise = readDocuments('a.csv', `text\na\n${'b'.repeat(2000)}\n`, { env: { MAX_ROW_CHARACTERS: '1000' } });
    await expect(promise).rejects.toThrow(/a\.csv, row 3: .* 1,000 \(MAX_ROW_CHARACTERS\)/);
  });

  test('a missing file', async () => {
    await expect(readAllDocuments('no-such.csv')).rejects.toThrow(
      'Cannot read no-such.csv: no such file or directory.',
    );
  });
});
