// Generates the arguments of each mutation.
import { findByName, findDefaultScheme, getGroups, listRuns, listSchemes } from '../reference/state.ts';
import {
  ALGORITHMS,
  GROUP_NAMES,
  isPadding,
  METADATA_VALUES,
  METRIC_NAMES,
  TAGS,
  type InputGenerator,
} from './inputs.ts';

const CORPUS_NAMES = ['news', 'mail', 'a/b ?', '新闻'];
const SCHEME_NAMES = ['topic', 'topic', 'label', 'mood', 'run1'];
const LABEL_NAMES = [...GROUP_NAMES, 'b', '__proto__'];
const INTERVALS = ['YEAR', 'QUARTER', 'MONTH', 'WEEK', 'DAY'];
const TEXTS = ['First', "it's", '注'];

/** Returns `invalidValue` with `probability`, and otherwise `value`. */
const injectFault = <Value>({ random }: InputGenerator, value: Value, invalidValue: unknown, probability = 0.02) =>
  (random.drawBoolean(probability) ? invalidValue : value) as Value;

/** The `ID` scalar also accepts integers. */
const toId = ({ random }: InputGenerator, name: string) =>
  /^-?\d+$/.test(name) && random.drawBoolean(0.5) ? Number(name) : name;

const drawOptionalText = ({ random }: InputGenerator) => random.drawOptional(0.4, () => random.pick(TEXTS));
const drawTags = ({ random }: InputGenerator) => random.drawOptional(0.6, () => random.sample(TAGS, 0, 3));
const drawRunName = (inputs: InputGenerator) =>
  injectFault(inputs, `run${inputs.random.drawInteger(1, 12)}`, inputs.random.pick(['topic', '']), 0.05);
const drawSchemeName = ({ random, corpus }: InputGenerator) =>
  random.pick([...SCHEME_NAMES, ...listSchemes(corpus).map(({ name }) => name)]);

/** Prefers groupings with many versions. */
const pickVersionedGrouping = ({ random, corpus }: InputGenerator) =>
  random.pick(['missing', ...corpus.groupings.flatMap(({ name, versions }) => versions.map(() => name))]);
const drawBaseRevision = (inputs: InputGenerator, grouping: string) =>
  inputs.random.drawOptional(0.3, () => inputs.pickRevision(grouping));

function drawMetrics(inputs: InputGenerator) {
  const { drawOptional, pick, sample } = inputs.random;
  const metrics = Object.fromEntries(sample(METRIC_NAMES, 0, 3).map((name) => [name, pick([-0.5, 0, 0.25, 3])]));
  return drawOptional(0.7, () => injectFault(inputs, metrics, pick([[1], { seconds: '1' }])));
}

/** Only `mood` is often multi-label, because comparisons and predictions reject such a scheme. */
function drawLabels(inputs: InputGenerator, scheme: string | undefined) {
  const { drawBoolean, drawInteger, drawList, pick } = inputs.random;
  const count = drawBoolean(scheme === 'mood' ? 0.3 : 0.01) ? drawInteger(2, 3) : Number(drawBoolean(0.9));
  return drawList(count, count, () => toId(inputs, injectFault(inputs, pick(LABEL_NAMES), '', 0.001)));
}

function drawAnalyzer({ random }: InputGenerator) {
  const valuesByField = {
    tokenizer: ['STANDARD', 'WHITESPACE'],
    lowercase: [true, false],
    minLength: [1, 1, 2, 2, 3, 3, 0],
    stopWords: [[], ['dog'], ['Cats', 'x']],
    stopWordLanguages: [[], ['en'], ['en'], ['en'], ['xx']],
    stemmer: ['en', 'en', 'en', 'en', 'xx'],
    maxNgram: [1, 1, 2, 2, 3, 4],
    dictionary: [[], ['卡拉ok']],
    language: ['tr', 'tr', 'tr', 'ja', 'not a tag'],
    stripHtml: [true, false],
    stripUrls: [true, false],
    stripPatterns: [[], ['^[Tt]he'], ['x$', 'd.g'], ['cat'], ['(']],
  };
  const fields = random.sample(Object.entries<unknown[]>(valuesByField), 1, 3);
  return Object.fromEntries(
    fields.map(([name, values]) => [name, random.drawBoolean(0.2) ? null : random.pick(values)]),
  );
}

export function drawDocument(inputs: InputGenerator, key?: unknown) {
  const { random, corpus } = inputs;
  const defaultScheme = findDefaultScheme(corpus);
  const defaultName = defaultScheme?.name ?? 'label';
  const otherSchemes = ['topic', 'mood'].filter((scheme) => scheme !== defaultName && random.drawBoolean(0.6));
  // A derived scheme rejects labels.
  const schemes = defaultScheme?.source && random.drawBoolean(0.97) ? otherSchemes : [undefined, ...otherSchemes];
  return {
    key,
    text: inputs.drawText() + injectFault(inputs, '', random.pick(['\0x', ' \ud800'])),
    metadata: random.drawOptional(0.8, () =>
      Object.fromEntries(
        random
          .sample(Object.entries<unknown[]>(METADATA_VALUES), 0, 4)
          .map(([field, values]) => [field, random.pick(values)]),
      ),
    ),
    labels: random.drawOptional(0.85, () =>
      schemes.map((scheme) => ({ scheme, names: drawLabels(inputs, scheme ?? defaultName) })),
    ),
  };
}

/** Returns one value for each of `keys`, or with no `keys` for each document of the corpus. */
function drawAssignments(
  inputs: InputGenerator,
  maxCount: number,
  drawValue: () => unknown,
  emptyValue: unknown,
  keyProbability = 0.7,
) {
  const { random, corpus } = inputs;
  const keys = random.drawBoolean(keyProbability) ? inputs.sampleKeys(Math.ceil(maxCount / 4), maxCount) : undefined;
  if (keys?.length && random.drawBoolean(0.03)) keys.push(keys[0]);
  const values =
    keys?.map(drawValue) ?? corpus.documents.map((document) => (isPadding(document) ? emptyValue : drawValue()));
  return {
    keys: keys?.map((key) => toId(inputs, key)),
    values: injectFault(inputs, values, [...values, emptyValue], 0.04),
  };
}

/** Some runs copy an existing partition or have one cluster, which `replace` and CONSENSUS treat specially. */
function drawClusters(inputs: InputGenerator, sourceRunName: string) {
  const { random, corpus } = inputs;
  const sourceRun = findByName(listRuns(corpus), sourceRunName);
  if (sourceRun && random.drawBoolean(0.4)) {
    const renames = new Map(Object.entries(random.pick([{}, {}, { 0: '1', 1: '0' }, { 2: '10' }])));
    const clusters = corpus.documents.map((document) => getGroups(document, sourceRun)[0]);
    const noiseRate = random.pick([0, 0.15]);
    const perturb = (cluster) =>
      cluster && random.drawBoolean(noiseRate) ? random.pick([null, ...GROUP_NAMES]) : cluster;
    return { clusters: clusters.map((cluster) => perturb(renames.get(cluster) ?? cluster ?? null)) };
  }
  const names = random.drawBoolean(0.1) ? [random.pick(GROUP_NAMES)] : random.sample(GROUP_NAMES, 3, 8);
  const drawCluster = () => (random.drawBoolean(0.1) ? null : toId(inputs, random.pick(names)));
  const { keys, values } = drawAssignments(inputs, 60, drawCluster, null);
  return { keys, clusters: values };
}

export const MUTATION_INPUTS: Record<string, (inputs: InputGenerator) => object> = {
  createCorpus: (inputs) => ({
    name: injectFault(inputs, inputs.random.pick(CORPUS_NAMES), 'a\0', 0.1),
    description: drawOptionalText(inputs),
    analyzer: inputs.random.drawOptional(0.5, () => drawAnalyzer(inputs)),
  }),
  updateCorpus: (inputs) => ({
    name: inputs.corpus.name,
    newName: inputs.random.drawBoolean(0.3) ? inputs.random.pick(CORPUS_NAMES) : undefined,
    description: drawOptionalText(inputs),
    defaultLabelScheme: inputs.random.drawOptional(0.4, inputs.pickScheme),
    analyzer: inputs.random.drawOptional(0.6, () => drawAnalyzer(inputs)),
  }),
  deleteCorpus: (inputs) => ({ name: inputs.random.pick(CORPUS_NAMES.filter((name) => name !== inputs.corpus.name)) }),
  addDocuments(inputs) {
    const { drawBoolean, drawInteger, drawList, drawOptional, pick, sample } = inputs.random;
    const onDuplicate = pick([undefined, 'REFUSE', 'SKIP', 'REPLACE', 'REPLACE', 'REPLACE']);
    const storedKeys = inputs.sampleKeys(0, ['SKIP', 'REPLACE'].includes(onDuplicate!) ? 4 : Number(drawBoolean(0.3)));
    const newKeys = drawList(0, 4, () => drawOptional(0.5, () => pick(['', 'k']) + drawInteger(0, 60)));
    const documents = sample([...storedKeys, ...newKeys], 8).map((key) =>
      drawDocument(inputs, key && toId(inputs, key)),
    );
    const invalidFields = pick([
      { key: '' },
      { metadata: [1] },
      { labels: [{ scheme: inputs.pickGrouping(), names: ['0'] }] },
    ]);
    return {
      documents: injectFault(inputs, documents, [...documents, { text: 'unseen', ...invalidFields }], 0.08),
      onDuplicate,
    };
  },
  deleteDocuments(inputs) {
    const keys = inputs.sampleKeys(0, inputs.random.pick([1, 2, 2, 4, 15]));
    return { keys: injectFault(inputs, keys, [...keys, ...keys], 0.05) };
  },
  setLabels(inputs) {
    const scheme = drawSchemeName(inputs);
    const { keys, values } = drawAssignments(
      inputs,
      inputs.random.pick([1, 4, 20]),
      () => drawLabels(inputs, scheme),
      [],
    );
    return { scheme, keys, labels: values, baseRevision: drawBaseRevision(inputs, scheme) };
  },
  labelDocuments: (inputs) => ({
    scheme: drawSchemeName(inputs),
    where: {
      ...inputs.drawDocumentFilter(),
      ...(inputs.corpus.documents.some(isPadding) && { keys: inputs.sampleKeys(5, 20) }),
    },
    label: injectFault(inputs, inputs.random.pick(LABEL_NAMES), ''),
    overwrite: inputs.random.pick([undefined, false, true, true]),
  }),
  updateGroup(inputs) {
    const { drawBoolean, pick } = inputs.random;
    const grouping = drawBoolean(0.5) ? inputs.pickScheme() : inputs.pickGrouping();
    const newName = drawBoolean(grouping.startsWith('run') ? 0.15 : 0.7)
      ? pick([pick(LABEL_NAMES), 'c', 'd'])
      : undefined;
    return {
      grouping,
      name: inputs.pickGroup(grouping),
      newName,
      title: drawOptionalText(inputs) ?? drawOptionalText(inputs),
    };
  },
  setTitles(inputs) {
    const { drawList, pick } = inputs.random;
    const grouping = pick([inputs.pickGrouping, inputs.pickRun])();
    const names = drawList(0, 8, () => inputs.pickGroup(grouping));
    const groups = injectFault(inputs, [...new Set(names)], names, 0.05).map((name) => toId(inputs, name));
    const titles = groups.map(() => pick([...TEXTS, null]));
    return {
      grouping,
      groups,
      titles: injectFault(inputs, titles, [...titles, null], 0.05),
      baseRevision: drawBaseRevision(inputs, grouping),
    };
  },
  deriveLabelScheme(inputs) {
    const { drawInteger, pick } = inputs.random;
    const [interval, width] = [pick(INTERVALS), injectFault(inputs, pick([0.5, 4, 1000]), pick([0, -1]), 0.1)];
    const timeZone = pick([null, 'UTC', 'America/New_York']);
    const source = pick([
      { field: inputs.pickMetadataField() },
      { field: 'day', interval, timeZone },
      { field: 'year', width },
    ]);
    return {
      name: injectFault(inputs, `derived${drawInteger(1, 20)}`, inputs.pickGrouping(), 0.05),
      source: injectFault(inputs, source, { ...source, ...pick([{ interval }, { width }, { timeZone }]) }, 0.15),
    };
  },
  deleteLabelScheme: (inputs) => ({ name: injectFault(inputs, inputs.pickScheme(), inputs.pickRun(), 0.1) }),
  createRun(inputs) {
    const { drawBoolean, drawInteger, drawOptional, pick } = inputs.random;
    const replace = pick([undefined, undefined, false, true, true]);
    const existingName = inputs.pickRun();
    const params = { k: drawInteger(2, 3), ...(drawBoolean(0.8) && { seed: drawInteger(0, 2) }) };
    return {
      name: replace && existingName !== 'missing' && drawBoolean(0.7) ? existingName : drawRunName(inputs),
      ...drawClusters(inputs, existingName),
      noise: drawOptional(0.3, () => toId(inputs, pick(GROUP_NAMES))),
      algorithm: drawOptional(0.8, () => pick(ALGORITHMS)),
      params: drawOptional(0.8, () => injectFault<unknown>(inputs, params, 'k=2')),
      metrics: drawMetrics(inputs),
      tags: drawTags(inputs),
      notes: drawOptionalText(inputs),
      replace,
    };
  },
  assignClusters(inputs) {
    const { pick } = inputs.random;
    const drawCluster = () =>
      injectFault(inputs, pick([null, toId(inputs, pick(GROUP_NAMES)), pick(LABEL_NAMES)]), '', 0.005);
    const { keys, values } = drawAssignments(inputs, pick([1, 4, 20]), drawCluster, null, 1);
    const run = injectFault(inputs, inputs.pickRun(), inputs.pickScheme(), 0.05);
    return { run, keys, clusters: values, baseRevision: drawBaseRevision(inputs, run) };
  },
  updateRun: (inputs) => ({
    name: injectFault(inputs, inputs.pickRun(), inputs.pickScheme(), 0.05),
    newName: inputs.random.drawBoolean(0.5) ? drawRunName(inputs) : undefined,
    metrics: drawMetrics(inputs),
    tags: drawTags(inputs),
    notes: drawOptionalText(inputs),
  }),
  revertGrouping(inputs) {
    const grouping = pickVersionedGrouping(inputs);
    return { grouping, revision: inputs.pickRevision(grouping) };
  },
  copyGrouping(inputs) {
    const { drawInteger, drawOptional, pick } = inputs.random;
    const grouping = pickVersionedGrouping(inputs);
    return {
      grouping,
      name: injectFault(inputs, `copy${drawInteger(1, 20)}`, pick(['', grouping]), 0.05),
      kind: drawOptional(0.6, () => pick(['RUN', 'LABEL_SCHEME'])),
      revision: drawOptional(0.5, () => inputs.pickRevision(grouping)),
    };
  },
  mergeGroups(inputs) {
    const grouping = inputs.pickGrouping();
    const pickGroup = () => toId(inputs, inputs.pickGroup(grouping));
    return { grouping, groups: inputs.random.drawList(0, 3, pickGroup), into: pickGroup() };
  },
  copyTitles: (inputs) => ({ from: pickVersionedGrouping(inputs), to: inputs.pickGrouping() }),
  deleteRun: (inputs) => ({ name: injectFault(inputs, inputs.pickRun(), inputs.pickScheme(), 0.1) }),
};
