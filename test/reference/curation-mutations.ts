// The reference mutations that revert, copy and merge.
import { findCounterpart } from './counterparts.ts';
import { evaluateAll, requireValidInput } from './expectations.ts';
import { addGrouping, setGroups, setTitle, type CorpusMutations } from './grouping-edits.ts';
import { createGroupingView, createGroupView } from './grouping-view.ts';
import { getRestoredGroups, getTitle, isReplacedSince, requireVersion } from './history.ts';
import { countByGroup, getGroups, requireByName, requireGroup } from './state.ts';

const ATTRIBUTES_OF_COPIED_SCHEME = { algorithm: null, params: null, metrics: null, noise: null, isEdited: false };

export const CURATION_MUTATIONS: CorpusMutations = {
  revertGrouping(_, corpus, { grouping: name, revision }) {
    const grouping = requireByName(corpus.groupings, name);
    const version = requireVersion(corpus, grouping, revision);
    for (const document of corpus.documents) {
      const groups = getRestoredGroups(document, grouping, version);
      requireValidInput(!grouping.source || String(groups) === String(getGroups(document, grouping)), 'it is derived');
      setGroups(document, grouping, groups);
    }
    Object.assign(grouping, version.attributes, {
      titles: version.titles,
      isReplaced: isReplacedSince(grouping, revision),
    });
    return createGroupingView(corpus, grouping);
  },

  copyGrouping(state, corpus, { grouping: sourceName, name, kind, revision }) {
    const source = requireByName(corpus.groupings, sourceName);
    const isSourceRun = source.type === 'ClusteringRun';
    const isRun = kind ? kind === 'RUN' : isSourceRun;
    const [version, copy] = evaluateAll(
      () => requireVersion(corpus, source, revision ?? corpus.revision),
      () => addGrouping(state, corpus, isRun ? 'ClusteringRun' : 'LabelScheme', name),
    );
    const isConversion = isSourceRun && !isRun;
    const toLabels = (cluster) => (cluster === version.attributes.noise ? [] : [getTitle(version, cluster) ?? cluster]);
    for (const document of corpus.documents) {
      const groups = getRestoredGroups(document, source, version);
      requireValidInput(!isRun || groups.length < 2, 'the scheme is multi-label');
      setGroups(document, copy, isConversion ? groups.flatMap(toLabels) : groups);
    }
    if (!isConversion) copy.titles = version.titles;
    if (!isRun) copy.isFromRun = isSourceRun || source.isFromRun;
    else {
      const attributes = isSourceRun ? version.attributes : ATTRIBUTES_OF_COPIED_SCHEME;
      Object.assign(copy, attributes, { tags: source.tags ?? [], notes: source.notes });
    }
    return createGroupingView(corpus, copy);
  },

  mergeGroups(_, corpus, { grouping: name, groups, into }) {
    const grouping = requireByName(corpus.groupings, name);
    evaluateAll(
      () => [...groups, into].forEach((group) => requireGroup(corpus, grouping, group)),
      () => requireValidInput(!grouping.source, `${name} is derived`),
    );
    for (const document of corpus.documents) {
      const merged = getGroups(document, grouping).map((group) => (groups.includes(group) ? into : group));
      setGroups(document, grouping, merged);
    }
    return createGroupView(corpus, grouping, into);
  },

  copyTitles(_, corpus, { from, to }) {
    const [source, target] = [from, to].map((name) => requireByName(corpus.groupings, name));
    requireValidInput(
      corpus.documents.every((document) => [source, target].every((side) => getGroups(document, side).length < 2)),
      'a scheme is multi-label',
    );
    for (const { name } of countByGroup(corpus.documents, target)) {
      const counterpart = findCounterpart(corpus, target, name, source);
      if (counterpart) setTitle(target, name, getTitle(target, name) ?? getTitle(source, counterpart.name));
    }
    return createGroupingView(corpus, target);
  },
};
