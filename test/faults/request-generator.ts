// Generates schema-valid operations with edge-case arguments, and request bodies with one defect.
import { gzipSync } from 'node:zlib';
import {
  getNamedType,
  getNullableType,
  isAbstractType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
} from 'graphql';
import { toJsonLines } from '../http/support.ts';
import { OperationBuilder } from '../model/operation-builder.ts';
import { Random } from '../model/random.ts';
import { isLeaf, schema } from '../model/schema.ts';

const toBase64 = (text: string) => Buffer.from(text).toString('base64url');

const CORPORA = ['c', 'c', 'c', 'c', 'tiny', 'empty'];
const RUNS = ['r0', 'r1', 'noise', 'single'];
const GROUPINGS = ['label', 'label', 'multi', ...RUNS];
const GROUPS = ['0', '0', '1', '2', '-1'];
const WORDS = ['all', 'w0', 'w1', 'w2', 'rare', '体育'];
const KEYS = ['d0', 'd1', 'd2', 'd3', 'new'];

/** Values that exist in the fixture, by a pattern for `field.argument` or `InputType.field`. */
const FIXTURE_VALUES: [RegExp, readonly unknown[]][] = [
  [/[cC]orpus\.name$|\.corpus$/, CORPORA],
  [/[rR]un\.name$|\.(over|run)$|RunFilter\.names$/, RUNS],
  [/([sS]cheme|grouping)\.name$|\.(by|against|grouping|scheme|defaultLabelScheme)$/, GROUPINGS],
  [/\.(name|names|group|groups|to|reference|candidate|label|labels|clusters|noise)$/, GROUPS],
  [/\.(text|texts|containing|containingAny|notContaining|prefix|contains|exclude|around|stopWords|dictionary)$/, WORDS],
  [/\.keys?$/, KEYS],
  [/\.field$/, ['n', 'tag']],
  [/\.stemmer$|Languages$/, ['en', 'english', 'zh']],
  [
    /\.after$/,
    [null, null, ...['["rank",1]', '["position",2]', '["rank",9007199254740991]', '["key",[1,""]]'].map(toBase64)],
  ],
  [
    /\.id$/,
    ['Corpus:1', 'Document:1:2', 'Document:1:999999999', 'Grouping:1:0', 'Group:1:1:1', 'Group:1:1:99'].map(toBase64),
  ],
  [/\.metrics$/, [{}, { 0: 0.5 }]],
  [/\.(params|metadata)$/, [{}, { k: 2 }, { n: 1, tag: 'a' }]],
];
const TYPICAL_VALUES = { Int: [1, 2, 3, 5], Float: [0.1, 0.5, 0.9, 1], Boolean: [true, false], JSON: [1, 5, 'a'] };
const EDGE_CASE_STRINGS = [
  '',
  ' ',
  '\0',
  '\ud800',
  '__proto__',
  'constructor',
  "'; --",
  '%_\\',
  '$1',
  '😀'.repeat(512),
  'x'.repeat(3000),
  '1e400',
];
const EDGE_CASE_VALUES = [
  null,
  true,
  -1,
  0.5,
  1e308,
  2 ** 53,
  [],
  [[]],
  [null],
  {},
  { '\0': 1 },
  { a: '\0' },
  { toString: 1 },
];
const EDGE_CASE_JSON = [...EDGE_CASE_STRINGS, ...EDGE_CASE_VALUES, JSON.parse('{"__proto__": {"a": 1}}')];
const EDGE_CASES = {
  Int: [0, -1, 2 ** 31 - 1, -(2 ** 31), 1000],
  Float: [0, -1, 5e-324, 1e-200, 1e200, 1.7e308, 2],
  Boolean: [true],
  JSON: EDGE_CASE_JSON,
};

export class RequestGenerator {
  readonly random: Random;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  generateOperation(kind: 'query' | 'mutation') {
    const { drawBoolean, drawList, pick } = this.random;
    const builder = new OperationBuilder();
    const selectField = (field, depth) => {
      const call = builder.buildCall(field, this.#drawInputs(field.name, field.args));
      return isLeaf(field) ? call : `${call} { ${selectType(getNamedType(field.type), depth + 1)} }`;
    };
    const selectType = (type, depth) => {
      if (isAbstractType(type)) {
        const concreteType = pick(schema.getPossibleTypes(type));
        return `id ... on ${concreteType.name} { ${selectType(concreteType, depth)} }`;
      }
      const { leaves = [], branches = [] } = Object.groupBy<string, any>(Object.values(type.getFields()), (field) =>
        isLeaf(field) ? 'leaves' : 'branches',
      );
      const selectFields = (fields, count) =>
        fields.length > 0 ? drawList(count, count, () => selectField(pick(fields), depth)) : [];
      const branchCount = Number(depth < 6) + Number(depth < 4 && drawBoolean(0.3));
      return ['__typename', ...selectFields(leaves, 3), ...selectFields(branches, branchCount)].join(' ');
    };

    const rootFields = (kind === 'query' ? schema.getQueryType() : schema.getMutationType())!.getFields();
    const rootField = kind === 'query' && drawBoolean(0.85) ? rootFields.corpus : pick(Object.values(rootFields));
    return builder.buildRequest(kind, selectField(rootField, kind === 'query' ? 0 : 3));
  }

  /** Serializes `lines` as JSON Lines, possibly gzipped, with one corrupted value or byte range. */
  generateMalformedBody(lines: readonly unknown[]): { body: Buffer; isGzip: boolean } {
    const { drawBoolean, drawInteger, pick } = this.random;
    const isGzip = drawBoolean(0.15);
    const encode = (text: string) => (isGzip ? gzipSync(text) : Buffer.from(text));
    if (drawBoolean(0.7)) return { body: encode(toJsonLines(this.#corruptValue(lines, true))), isGzip };
    const body = encode(toJsonLines(lines));
    const offset = drawInteger(0, body.length - 1);
    const inserted = Buffer.from(
      pick(['', '\n', '"', '{', '\xff', '\0', '9'.repeat(400), '['.repeat(20_000)]),
      'latin1',
    );
    return {
      body: Buffer.concat([body.subarray(0, offset), inserted, body.subarray(pick([offset, offset + 1, Infinity]))]),
      isGzip,
    };
  }

  /** Returns a copy of `value` in which one nested value is replaced, duplicated or deleted. */
  #corruptValue(value, mustDescend = false) {
    const { drawBoolean, pick } = this.random;
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (keys.length === 0 || (!mustDescend && drawBoolean(0.15))) return pick(EDGE_CASE_JSON);
    const key = pick(keys);
    const copy = Array.isArray(value) ? [...value] : { ...value };
    if (drawBoolean(0.85)) copy[key] = this.#corruptValue(value[key]);
    else if (Array.isArray(copy)) copy.splice(Number(key), 1, ...pick([[], [value[key], value[key]]]));
    else delete copy[key];
    return copy;
  }

  #drawInputs(parentName: string, definitions: readonly any[]) {
    return Object.fromEntries(
      definitions
        .filter(({ type }) => isNonNullType(type) || this.random.drawBoolean(0.25))
        .map(({ name, type }) => [name, this.#drawValue(`${parentName}.${name}`, type)]),
    );
  }

  #drawValue(path: string, declaredType) {
    const { drawBoolean, pick } = this.random;
    const type: any = getNullableType(declaredType);
    if (type === declaredType && drawBoolean(0.05)) return null;
    if (isListType(type))
      return Array.from({ length: pick([0, 1, 1, 2, 2, 2]) }, () => this.#drawValue(path, type.ofType));
    if (isEnumType(type)) return pick(type.getValues()).name;
    if (isInputObjectType(type)) return this.#drawInputs(type.name, Object.values(type.getFields()));
    if (drawBoolean(type.name === 'Float' ? 0.4 : 0.08)) return pick(EDGE_CASES[type.name] ?? EDGE_CASE_STRINGS);
    return pick(FIXTURE_VALUES.find(([pattern]) => pattern.test(path))?.[1] ?? TYPICAL_VALUES[type.name] ?? ['other']);
  }
}
