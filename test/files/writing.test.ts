import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { formatNames, METADATA_HEADING } from '../../src/files/export-csv-format.ts';
import { formatCsvHeader, formatCsvRows } from '../../src/files/write-csv.ts';
import { writeFileAtomically } from '../../src/files/write-file.ts';
import { readAllDocuments, useTemporaryDirectory } from './support.ts';

const { directory, write } = useTemporaryDirectory();

describe('exported CSV', () => {
  test('starts with a BOM, keeps formulas as text and numbers plain', () => {
    expect(formatCsvHeader(['=a', '猫'])).toBe("\ufeff'=a,猫\n");
    expect(formatCsvRows([['=1+1', '+x', '-x', '@x', ' =x', '＝x', '-1', -1.5, '-1+2', "it's", null]])).toBe(
      "'=1+1,'+x,'-x,'@x,' =x,'＝x,-1,-1.5,'-1+2,it's,\n",
    );
  });

  test("apostrophes in another program's CSV are preserved", async () => {
    expect((await readAllDocuments(write('a.csv', "id,text\n1,'@you'\n")))[0].text).toBe("'@you'");
  });

  test('reads back unchanged', async () => {
    const unit = fc.constantFrom(
      ...'a猫 ,;\t"\n\r\'=-|['.split(''),
      '1',
      '1.0',
      '["a"]',
      "['a']",
      '[]',
      'NA',
      '1e+05',
      'e\u0301',
      'text',
    );
    const name = fc.string({ unit, minLength: 1, maxLength: 3 });
    const document = fc.record({
      key: name,
      text: fc.string({ unit }),
      names: fc.uniqueArray(name, { maxLength: 3 }),
      metadata: fc.dictionary(name, fc.oneof(name, fc.integer(), fc.boolean(), fc.constant(null)), { minKeys: 1 }),
    });
    const documents = fc.uniqueArray(document, { selector: ({ key }) => key, minLength: 1 });
    const scheme = fc.constantFrom('Topic', 'text', 'key', '=x', 'a;b;c;d;e');
    const property = fc.asyncProperty(
      documents,
      scheme,
      fc.constantFrom(undefined, '|'),
      async (expected, heading, labelSeparator) => {
        const rows = expected.map(({ key, text, names, metadata }) => [
          key,
          text,
          formatNames(names, labelSeparator),
          JSON.stringify(metadata),
          '3',
        ]);
        const path = write(
          'own.csv',
          formatCsvHeader(['key', 'text', heading, METADATA_HEADING, 'a run']) + formatCsvRows(rows),
        );
        expect(await readAllDocuments(path, { labelSeparator })).toEqual(
          expected.map(({ names, ...rest }) => ({ ...rest, labels: { [heading]: names } })),
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('writeFileAtomically', () => {
  test('leaves the old file, and nothing else, when its source fails', async () => {
    const path = write('out/backup', 'old');
    async function* generateFailingChunks() {
      yield 'new';
      throw new Error('lost');
    }
    await expect(writeFileAtomically(path, generateFailingChunks())).rejects.toThrow('lost');
    expect(readFileSync(path, 'utf8')).toBe('old');
    expect(readdirSync(dirname(path))).toEqual(['backup']);
  });

  test('compresses a path that ends in .gz, and names a path that it cannot write', async () => {
    await writeFileAtomically(join(directory, 'a.gz'), ['a', '猫']);
    expect(gunzipSync(readFileSync(join(directory, 'a.gz'))).toString()).toBe('a猫');
    await expect(writeFileAtomically(join(directory, 'no/a'), ['a'])).rejects.toThrow(
      /Cannot write .*no\/a: no such file/,
    );
  });
});
