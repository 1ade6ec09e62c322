// Each mutation modifies the state in place and returns the view of its result. After an `ExpectedError` the state may
// be partially modified, so the caller must discard it.
import { createCorpusView } from './corpus-view.ts';
import { findByDocuments } from './counterparts.ts';
import { CURATION_MUTATIONS } from './curation-mutations.ts';
import { evaluateAll, ExpectedId, requireObjectOrNull, requireValidInput, throwExpectedError } from './expectations.ts';
import { filterDocuments } from './filters.ts';
import {
  addGrouping,
  normalizeGroups,
  setGroups,
  setTitle,
  validateName,
  validateNewName,
  type CorpusMutations,
} from './grouping-edits.ts';
import { createGroupingView, createGroupView } from './grouping-view.ts';
import { getTitle, isEdit, recordVersions, validateRevision } from './history.ts';
import { deriveLabels, listValues, requireMetadataField } from './metadata.ts';
import {
  countByGroup,
  findByName,
  findDefaultScheme,
  getGroups,
  listMembers,
  listRuns,
  listSchemes,
  listSerials,
  requireByName,
  requireDocuments,
  requireGroup,
  type Corpus,
  type Document,
  type Grouping,
  type State,
} from './state.ts';
import { mergeAnalyzer } from './text.ts';

const validateDistinct = (keys: string[]) => requireValidInput(new Set(keys).size === keys.length, 'duplicate key');
const validateLengths = (left: unknown[], right: unknown[]) =>
  requireValidInput(left.length === right.length, 'the lists differ in length');
const validateClusters = (clusters: (string | null)[]) =>
  clusters.filter((cluster) => cluster !== null).forEach(validateName);

function validateMetrics(metrics) {
  requireObjectOrNull(metrics);
  requireValidInput(Object.values(metrics ?? {}).every(Number.isFinite), 'a metric is not a number');
}

/** Returns the documents that `values` applies to: those of `keys`, or else all. */
function resolveTargetDocuments(corpus: Corpus, keys: string[] | null | undefined, values: unknown[]): Document[] {
  return evaluateAll(
    () => (keys ? requireDocuments(corpus, keys) : corpus.documents),
    () => validateDistinct(keys ?? []),
    () => validateLengths(keys ?? corpus.documents, values),
  )[0];
}

function getOrCreateWritableScheme(state: State, corpus: Corpus, name: string): Grouping {
  const scheme = findByName(listSchemes(corpus), name) ?? addGrouping(state, corpus, 'LabelScheme', name);
  requireValidInput(!scheme.source, `${name} is derived`);
  return scheme;
}

function assignGroups(corpus: Corpus, documents: Document[], grouping: Grouping, groups: string[][], baseRevision?) {
  documents.forEach((document, index) => {
    const getValue = (version) => version.groups[document.serial] ?? [];
    if (isEdit(corpus, grouping, baseRevision, normalizeGroups(groups[index]), getValue))
      setGroups(document, grouping, groups[index]);
  });
}

const toGroupLists = (clusters: (string | null)[]) => clusters.map((cluster) => (cluster === null ? [] : [cluster]));

/** Like `Object.assign`, but skips undefined values. */
function assignDefined(target: object, changes: object) {
  for (const [field, value] of Object.entries(changes)) if (value !== undefined) target[field] = value;
}

function deleteGrouping(corpus: Corpus, grouping: Grouping) {
  corpus.groupings = corpus.groupings.filter((otherGrouping) => otherGrouping !== grouping);
  return new ExpectedId(grouping.type, grouping.serial);
}

const createChangesView = (corpus: Corpus, counts: object) => ({
  corpus: createCorpusView(corpus),
  added: 0,
  replaced: 0,
  skipped: 0,
  deleted: 0,
  ...counts,
});

function addDocuments(state: State, corpus: Corpus, { documents, onDuplicate }) {
  const storedDocuments = new Map(corpus.documents.map((document) => [document.key, document]));
  const keys = documents.flatMap(({ key }) => key ?? []);
  const duplicateCount = keys.filter((key) => storedDocuments.has(key)).length;
  const defaultSchemeName = findDefaultScheme(corpus)?.name ?? 'label';

  function storeDocument({ key, text, labels, metadata }) {
    if (storedDocuments.has(key) && onDuplicate === 'SKIP') return;
    requireObjectOrNull(metadata);
    // A generated key is the document's row index, or the next unused number.
    if (key != null && !storedDocuments.has(key)) corpus.nextKey++;
    if (key == null) corpus.hasGeneratedKeys = true;
    while (key == null) {
      const candidateKey = String(corpus.nextKey++);
      if (!storedDocuments.has(candidateKey) && !keys.includes(candidateKey)) key = candidateKey;
    }
    const document = storedDocuments.get(key) ?? { serial: state.serials++, key, text, metadata: null, groups: {} };
    if (!storedDocuments.has(key)) corpus.documents.push(document);
    assignDefined(document, { text: text.toWellFormed().replaceAll('\0', '\uFFFD'), metadata });
    for (const { scheme, names } of labels ?? []) {
      names.forEach(validateName);
      setGroups(document, getOrCreateWritableScheme(state, corpus, scheme ?? defaultSchemeName), names);
    }
  }

  evaluateAll(
    () => keys.forEach(validateName),
    () => validateDistinct(keys),
    () => duplicateCount > 0 && onDuplicate === 'REFUSE' && throwExpectedError('CONFLICT', 'a key is in use'),
    ...documents.map((document) => () => storeDocument(document)),
  );
  const duplicateField = onDuplicate === 'SKIP' ? 'skipped' : 'replaced';
  return createChangesView(corpus, { added: documents.length - duplicateCount, [duplicateField]: duplicateCount });
}

function updateGroup(_: State, corpus: Corpus, { grouping: groupingName, name, newName, title }) {
  const grouping = requireByName(corpus.groupings, groupingName);
  const targetName = newName ?? name;
  evaluateAll(
    () => requireGroup(corpus, grouping, name),
    () => validateName(targetName),
    () =>
      requireValidInput(
        targetName === name || (grouping.type === 'LabelScheme' && !grouping.source),
        'clusters and derived labels cannot be renamed',
      ),
  );
  // A renamed group keeps its id and title. A merged one takes those of its target.
  const isMerge = listMembers(corpus.documents, grouping, targetName).length > 0;
  setTitle(
    grouping,
    targetName,
    title === undefined ? findByName(grouping.titles, isMerge ? targetName : name)?.title : title,
  );
  if (!isMerge)
    grouping.groupNames = grouping.groupNames.map((oldName) =>
      oldName === name ? targetName : oldName === targetName ? '' : oldName,
    );
  for (const document of listMembers(corpus.documents, grouping, name))
    setGroups(document, grouping, [
      ...getGroups(document, grouping).filter((otherName) => otherName !== name),
      targetName,
    ]);
  return createGroupView(corpus, grouping, targetName);
}

function createRun(state: State, corpus: Corpus, args) {
  const { name, clusters, keys, noise, algorithm = null, params = null, metrics = null, tags, notes, replace } = args;
  const [documents, run] = evaluateAll(
    () => resolveTargetDocuments(corpus, keys, clusters),
    () => (replace && findByName(listRuns(corpus), name)) || addGrouping(state, corpus, 'ClusteringRun', name),
    () => validateClusters(clusters),
    () => requireObjectOrNull(params),
    () => validateMetrics(metrics),
  );
  // The replaced run is kept under a serial that nothing else has, for the comparison below.
  const replaced = { ...run, serial: -1 };
  for (const document of corpus.documents) {
    document.groups[replaced.serial] = getGroups(document, run);
    setGroups(document, run, []);
  }
  assignGroups(corpus, documents, run, toGroupLists(clusters));
  Object.assign(run, { noise, isEdited: false, isReplaced: run.versions.length > 0 });
  const getMemberKey = (grouping, group) => String(listSerials(listMembers(corpus.documents, grouping, group)));
  run.titles = countByGroup(documents, run).map(({ name: group }) => {
    const isSameNoise = getMemberKey(replaced, replaced.noise) === getMemberKey(run, group);
    const oldName = group === noise ? isSameNoise && replaced.noise : findByDocuments(corpus, run, group, replaced);
    return { name: group, title: oldName ? getTitle(replaced, oldName) : null };
  });
  for (const document of corpus.documents) delete document.groups[replaced.serial];
  assignDefined(run, { algorithm, params, metrics, notes, tags: (tags === undefined ? run.tags : tags) ?? [] });
  return createGroupingView(corpus, run);
}

const CORPUS_MUTATIONS: CorpusMutations = {
  ...CURATION_MUTATIONS,
  addDocuments,
  updateGroup,
  createRun,

  updateCorpus(state, corpus, { newName, description, defaultLabelScheme, analyzer: changes }) {
    const [defaultSchemeSerial, analyzer] = evaluateAll(
      () => defaultLabelScheme && requireByName(listSchemes(corpus), defaultLabelScheme).serial,
      () => mergeAnalyzer(changes, changes === null ? undefined : corpus.analyzer),
      () => validateNewName(state.corpora, newName ?? corpus.name, corpus),
    );
    assignDefined(corpus, { name: newName ?? corpus.name, description, defaultSchemeSerial, analyzer });
    return createCorpusView(corpus);
  },

  deleteCorpus(state, corpus) {
    state.corpora = state.corpora.filter((otherCorpus) => otherCorpus !== corpus);
    return new ExpectedId('Corpus', corpus.serial);
  },

  deleteDocuments(_, corpus, { keys }) {
    const deletedDocuments = new Set(resolveTargetDocuments(corpus, keys, keys));
    corpus.documents = corpus.documents.filter((document) => !deletedDocuments.has(document));
    return createChangesView(corpus, { deleted: keys.length });
  },

  setLabels(state, corpus, { scheme: name, keys, labels, baseRevision }) {
    const [scheme, documents] = evaluateAll(
      () => getOrCreateWritableScheme(state, corpus, name),
      () => resolveTargetDocuments(corpus, keys, labels),
      () => labels.flat().forEach(validateName),
      () => validateRevision(corpus, baseRevision ?? 0),
    );
    assignGroups(corpus, documents, scheme, labels, baseRevision);
    return createGroupingView(corpus, scheme);
  },

  labelDocuments(state, corpus, { scheme: name, where, label, overwrite }) {
    const [documents, scheme] = evaluateAll(
      () => filterDocuments(corpus, where),
      () => getOrCreateWritableScheme(state, corpus, name),
      () => validateName(label),
    );
    const selectors = [...(where.inGroups ?? []), ...(where.notInGroups ?? [])];
    if (scheme.versions.length === 0)
      scheme.isFromRun = selectors.some(({ grouping }) => findByName(listRuns(corpus), grouping));
    for (const document of documents)
      if (overwrite || getGroups(document, scheme).length === 0) setGroups(document, scheme, [label]);
    return createGroupingView(corpus, scheme);
  },

  setTitles(_, corpus, { grouping: name, groups, titles, baseRevision }) {
    const [grouping] = evaluateAll(
      () => requireByName(corpus.groupings, name),
      () => validateLengths(groups, titles),
    );
    evaluateAll(
      () => validateRevision(corpus, baseRevision ?? 0),
      () => validateDistinct(groups),
      ...groups.map((group, index) => () => {
        if (isEdit(corpus, grouping, baseRevision, titles[index], (version) => getTitle(version, group)))
          setTitle(grouping, requireGroup(corpus, grouping, group), titles[index]);
      }),
    );
    return createGroupingView(corpus, grouping);
  },

  deriveLabelScheme(state, corpus, { name, source }) {
    const [scheme] = evaluateAll(
      () => addGrouping(state, corpus, 'LabelScheme', name),
      () => requireMetadataField(corpus, source.field),
      () => requireValidInput(source.interval == null || source.width == null, '`interval` and `width` are both set'),
      () => requireValidInput(source.width == null || source.width > 0, '`width` is not positive'),
      () => requireValidInput(source.timeZone == null || source.interval != null, '`timeZone` without `interval`'),
      () =>
        requireValidInput(
          listValues(corpus, source.field).length === 0 ||
            corpus.documents.some((document) => deriveLabels(document, source).length > 0),
          'no value gives a label',
        ),
    );
    scheme.source = { ...source };
    return createGroupingView(corpus, scheme);
  },

  assignClusters(_, corpus, { run: name, keys, clusters, baseRevision }) {
    const [run, documents] = evaluateAll(
      () => requireByName(listRuns(corpus), name),
      () => resolveTargetDocuments(corpus, keys, clusters),
      () => validateClusters(clusters),
      () => validateRevision(corpus, baseRevision ?? 0),
    );
    assignGroups(corpus, documents, run, toGroupLists(clusters), baseRevision);
    return createGroupingView(corpus, run);
  },

  updateRun(_, corpus, { name, newName, tags, notes, metrics }) {
    const [run] = evaluateAll(
      () => requireByName(listRuns(corpus), name),
      () => validateNewName(corpus.groupings, newName ?? name, findByName(corpus.groupings, name)),
      () => validateMetrics(metrics),
    );
    assignDefined(run, { name: newName ?? name, tags: tags === null ? [] : tags, notes, metrics });
    return createGroupingView(corpus, run);
  },

  deleteRun: (_, corpus, { name }) => deleteGrouping(corpus, requireByName(listRuns(corpus), name)),
  deleteLabelScheme: (_, corpus, { name }) => deleteGrouping(corpus, requireByName(listSchemes(corpus), name)),
};

function createCorpus(state: State, { name, description = null, analyzer: changes }) {
  const [analyzer] = evaluateAll(
    () => mergeAnalyzer(changes),
    () => validateNewName(state.corpora, name),
  );
  const emptyContents = { revision: 1, documents: [], groupings: [], defaultSchemeSerial: null, nextKey: 0 };
  state.corpora.push({ serial: state.serials++, name, description, analyzer, ...emptyContents });
  return createCorpusView(state.corpora.at(-1)!);
}

export function applyMutation(state: State, mutation: string, args) {
  if (mutation === 'createCorpus') return createCorpus(state, args);
  const corpus = requireByName(state.corpora, args.corpus ?? args.name);
  // Views are lazy, so the result reflects the updates below.
  const result = CORPUS_MUTATIONS[mutation](state, corpus, args);
  for (const grouping of corpus.groupings) {
    if (grouping.source)
      for (const document of corpus.documents) setGroups(document, grouping, deriveLabels(document, grouping.source));
    // An emptied group is deleted, so it has no title if its name is used again.
    grouping.titles = grouping.titles.filter(({ name }) => listMembers(corpus.documents, grouping, name).length > 0);
  }
  corpus.revision++;
  recordVersions(corpus, mutation);
  return result;
}
