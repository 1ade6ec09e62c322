// Generates argument values. Most are valid for the current state of the corpus, and a few are deliberately invalid.
import { getNamedType, isEnumType, isInputObjectType, isNonNullType } from 'graphql';
import { countByGroup, findByName, listRuns, listSchemes, type Corpus } from '../reference/state.ts';
import type { Random } from './random.ts';

/** A padding document only occupies a position. It has no text and no group, which keeps the model fast. */
export const isPadding = ({ key }: { key: string }) => key.startsWith('padding');

const WORDS = ['cat', 'cats', 'Cat', 'dog', 'run', 'RUNNING', 'the', 'x', 'e-mail', 'ＧＤＰ', 'gdp', '猫', '𐐨y', 'ﬀ'];
/** Markup for the analyzer to strip, and a phrase that is frequent enough to be a keyword. */
const COMPOUND_WORDS = ['<b>dog</b>', 'http://x.example', 'big red dog', 'big red dogs', 'red dog'];
export const GROUP_NAMES = ['0', '0', '1', '1', '2', '2', '10', '-1'];
export const TAGS = ['best', 'old', 'x"y'];
export const ALGORITHMS = ['kmeans', 'kmeans', 'hdbscan'];
export const METRIC_NAMES = ['silhouette', 'seconds'];

/** The first two are the same instant, which is in ISO week 2020-W53. The third is in 2020 in UTC. */
const DATES = [
  '2021-01-01',
  '2021-01-01 05:30+05:30',
  '2021-01-01T00:30:00.5+01:00',
  '2019-12-30T12:00Z',
  '2020-04-01 00:00',
];
export const METADATA_VALUES = {
  year: [-1.5, 2, 10, 2000, '2000', null],
  day: [...DATES, '2020-02-30', 'Z', 'ﬀ', '😀'],
  "it's": [true, false, [1], [1, 'b', 1], [], { a: 1, b: 2 }, 1, ''],
};

export class InputGenerator {
  random: Random;
  corpus: Corpus;

  constructor(random: Random, corpus: Corpus) {
    this.random = random;
    this.corpus = corpus;
  }

  #pickName(items: { name: string }[]) {
    return items.length === 0 || this.random.drawBoolean(0.02) ? 'missing' : this.random.pick(items).name;
  }

  pickGrouping = () => this.#pickName(this.corpus.groupings);
  pickScheme = () => this.#pickName(listSchemes(this.corpus));
  pickRun = () => this.#pickName(listRuns(this.corpus));

  pickGroup(groupingName: string) {
    const grouping = findByName(this.corpus.groupings, groupingName);
    return this.#pickName(grouping ? countByGroup(this.corpus.documents, grouping) : []);
  }

  /** Mostly the revision of one of the grouping's versions. */
  pickRevision(groupingName?: string) {
    const { drawBoolean, drawInteger, pick } = this.random;
    const versions = findByName(this.corpus.groupings, groupingName!)?.versions;
    return versions && drawBoolean(0.8) ? pick(versions).revision : drawInteger(-1, this.corpus.revision + 1);
  }

  pickMetadataField = () => this.#pickName(Object.keys(METADATA_VALUES).map((name) => ({ name })));

  sampleKeys(minLength: number, maxLength: number) {
    const documents = this.corpus.documents.filter((document) => !isPadding(document));
    const keys = this.random.sample(documents, minLength, maxLength).map(({ key }) => key);
    return this.random.drawBoolean(0.03) ? [...keys, 'missing'] : keys;
  }

  /** Rare words make writes add and remove vocabulary entries. */
  #drawWord = () => {
    const { drawBoolean, drawInteger, pick } = this.random;
    return drawBoolean(0.08) ? `rare${drawInteger(0, 20)}` : pick(drawBoolean(0.1) ? COMPOUND_WORDS : WORDS);
  };
  drawText = () => this.random.drawList(0, 6, this.#drawWord).join(this.random.pick([' ', ' ', ' ', ', ', '\n']));
  #drawTerm = () => (this.random.drawBoolean(0.15) ? `${this.#drawWord()} ${this.#drawWord()}` : this.#drawWord());

  #drawShortList = <Item>(createItem: () => Item) =>
    this.random.drawBoolean(0.04) ? [] : this.random.drawList(1, this.random.pick([1, 1, 2]), createItem);

  #drawSelector = () => {
    const grouping = this.pickGrouping();
    return {
      grouping,
      groups: this.random.drawOptional(0.7, () => this.#drawShortList(() => this.pickGroup(grouping))),
    };
  };

  #drawMetadataCondition = () => {
    const { pick, sample } = this.random;
    const field = this.pickMetadataField();
    const drawBound = () =>
      pick<unknown>(field === 'day' ? [...METADATA_VALUES.day, 1] : [1, 2, 10, 2000, '2', DATES[0]]);
    const values = (METADATA_VALUES[field] ?? []).filter((value) => value !== null);
    const [atLeast, below] =
      field === 'day'
        ? pick([
            ['2020-02', '😀'],
            ['2020-01-01', DATES[1]],
          ])
        : [2, 2000];
    const operators = [
      { oneOf: sample(values, 0, 4) },
      { atLeast: drawBound() },
      { below: drawBound() },
      { atLeast, below },
    ];
    return { field, ...pick<object>(operators) };
  };

  /** Returns an input object with one to three of the fields of `generators`. */
  #drawFilter(generators: Record<string, () => unknown>) {
    const names = this.random.sample(Object.keys(generators), 1, this.random.pick([1, 1, 2, 3]));
    return Object.fromEntries(names.map((name) => [name, generators[name]()]));
  }

  #drawThreshold = () => this.random.pick(this.random.drawBoolean(0.03) ? [0.49, 1.1] : [0.5, 0.5, 0.6, 2 / 3, 1]);

  drawDocumentFilter = () =>
    this.#drawFilter({
      inGroups: () => this.#drawShortList(this.#drawSelector),
      notInGroups: () => this.#drawShortList(this.#drawSelector),
      containing: () => this.#drawShortList(this.#drawTerm),
      containingAny: () => this.random.drawList(0, 4, this.#drawTerm),
      notContaining: () => this.#drawShortList(this.#drawTerm),
      exact: () => this.random.drawBoolean(0.5),
      keys: () => this.sampleKeys(0, 25),
      deduplicate: this.#drawThreshold,
      metadata: () => this.#drawShortList(this.#drawMetadataCondition),
    });

  #drawTermFilter = () =>
    this.#drawFilter({
      texts: () => this.random.drawList(0, 6, this.#drawTerm),
      prefix: () => this.random.pick(['c', 'ca', 'r', '', '%', '𐐨']),
      contains: () => this.random.pick(['a', 'n', ' ', '_', '猫']),
      minDocumentFrequency: () => this.random.drawInteger(0, 4),
      maxDocumentRatio: () => this.random.pick([0, 0.2, 0.25, 0.5, 1]),
      exclude: () => this.random.drawList(0, 4, this.#drawTerm),
      excludeStopWordLanguages: () => this.#drawShortList(() => (this.random.drawBoolean(0.95) ? 'en' : 'xx')),
    });

  #drawRunFilter = () =>
    this.#drawFilter({
      names: () => [...new Set(this.random.drawList(0, 5, this.pickRun))],
      algorithm: () => this.random.pick(ALGORITHMS),
      tags: () => this.#drawShortList(() => this.random.pick(TAGS)),
      params: () => this.random.pick([{ k: 2 }, { k: 3 }, { k: 2, seed: 0 }, { k: '2' }]),
    });

  /** Returns the arguments of a query field, except `after`. */
  drawArguments(field) {
    const args = this.#drawFields(
      field.name,
      field.args.filter(({ name }) => name !== 'after'),
    );
    // Independent draws would make most calls with these arguments invalid.
    if (args.rankBy && this.random.drawBoolean(0.9))
      args.rankBy.name = args.rankBy.metric === 'LOGGED' ? this.random.pick(METRIC_NAMES) : undefined;
    if (args.rankBy && this.random.drawBoolean(0.9)) return { ...args, against: undefined, orderBy: undefined };
    if (args.ungrouped && this.random.drawBoolean(0.9)) return { ...args, by: undefined };
    return args;
  }

  /** `parentName` is the name of the field or the input type that `definitions` belong to. */
  #drawFields(parentName: string, definitions: any[]): Record<string, any> {
    return Object.fromEntries(
      definitions.map((definition) => [definition.name, this.#drawValue(parentName, definition)]),
    );
  }

  #drawValue(parentName: string, { name, type: wrappedType }) {
    const probability = ['where', 'filter', 'rankBy', 'ungrouped'].includes(name) ? 0.35 : 0.6;
    if (!isNonNullType(wrappedType) && !this.random.drawBoolean(probability))
      return this.random.drawBoolean(0.1) ? null : undefined;
    const type = getNamedType(wrappedType)!;
    const drawFilter = {
      DocumentFilter: this.drawDocumentFilter,
      TermFilter: this.#drawTermFilter,
      RunFilter: this.#drawRunFilter,
    }[type.name];
    if (drawFilter) return drawFilter();
    if (isEnumType(type)) return this.random.pick(type.getValues()).name;
    if (type.name === 'Boolean') return this.random.drawBoolean(0.5);
    if (isInputObjectType(type)) return this.#drawFields(type.name, Object.values(type.getFields()));
    return this.#drawScalar(parentName, name);
  }

  #drawScalar(parentName: string, name: string) {
    const { pick, drawInteger, drawBoolean } = this.random;
    const isInputField = /^[A-Z]/.test(parentName);
    const pickOrNegative = (values) => () => (!isInputField && drawBoolean(0.01) ? -1 : pick(values));
    const pickGroup = () => pick(GROUP_NAMES);
    const generators = {
      name: {
        grouping: this.pickGrouping,
        labelScheme: this.pickScheme,
        run: this.pickRun,
        group: pickGroup,
        RunScore: () => pick(METRIC_NAMES),
      }[parentName],
      text: parentName === 'analyze' ? this.drawText : this.#drawTerm,
      key: () => this.sampleKeys(1, 1)[0] ?? 'missing',
      texts: () => this.random.drawList(0, 3, this.#drawTerm),
      around: this.#drawTerm,
      by: this.pickGrouping,
      against: this.pickGrouping,
      in: this.pickGrouping,
      spanning: this.pickGrouping,
      threshold: this.#drawThreshold,
      grouping: this.pickGrouping,
      over: drawBoolean(0.8) ? this.pickRun : this.pickGrouping,
      group: pickGroup,
      to: pickGroup,
      reference: pickGroup,
      candidate: pickGroup,
      first: pickOrNegative([0, 1, 2, 2, 3, 3, 5, 50]),
      smoothing: pickOrNegative([0, 0.5, 2]),
      prior: pickOrNegative([0, 1, 50]),
      beta: pickOrNegative([0, 0.5, 2]),
      topTerms: pickOrNegative([0, 1, 2, 2, 3, 3, 5, 100, 101]),
      length: () => pick([1, 5, 12, 200]),
      since: () => this.pickRevision(this.pickGrouping()),
      size: () => drawInteger(0, 6),
      seed: () => drawInteger(-2, 5),
      resamples: () => drawInteger(10, 20),
      confidence: () => pick([0.5, 0.99]),
      minShare: () => pick([0, 0.25, 0.3, 0.5, 1]),
      minSupport: () => drawInteger(0, 2),
      maxRows: () => drawInteger(1, 4),
      maxColumns: () => drawInteger(1, 4),
      ignoreParams: () => pick([[], ['k'], ['k', 'seed']]),
    };
    if (!generators[name]) throw new Error(`No generator for the argument ${name} of ${parentName}.`);
    return generators[name]();
  }
}
