import { expect, test } from '@jest/globals';
import { EXTENDED_RUN } from '../faults/support.ts';
import { MODEL_SEEDS, ModelHarness, SERVER_OPTIONS } from '../model/harness.ts';
import { MUTATION_INPUTS } from '../model/mutation-inputs.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer(SERVER_OPTIONS);

test.each(MODEL_SEEDS)(
  'every field and argument matches the model after random writes, with seed %d',
  async (seed) => {
    const harness = new ModelHarness(server, seed);
    await harness.checkLargeCorpus();
    for (let round = 0; round < (EXTENDED_RUN ? 15 : 1); round++) {
      await harness.reset();
      await harness.runSteps(3);
      await harness.populate();
      for (let cycle = 0; cycle <= round % 3; cycle++) await harness.runSteps();
    }

    await harness.coverRemainingCoordinates(1000);
    expect(harness.listUncoveredCoordinates()).toEqual([]);
    if (EXTENDED_RUN) expect(harness.rejectedMutations).toEqual(new Set(Object.keys(MUTATION_INPUTS)));
  },
  3_600_000,
);

test.each(MODEL_SEEDS)(
  'reverts to random versions match the model across added and deleted documents, renames and merges, with seed %d',
  async (seed) => {
    const mutations = [
      ['addDocuments', 'deleteDocuments', 'setLabels', 'updateGroup', 'updateGroup', 'mergeGroups', 'setTitles'],
      ['createRun', 'assignClusters', 'copyTitles', 'revertGrouping', 'revertGrouping', 'revertGrouping'],
    ].flat();
    const harness = new ModelHarness(server, seed);
    for (let round = 0; round < (EXTENDED_RUN ? 15 : 1); round++) {
      await harness.reset();
      await harness.populate();
      await harness.runHistorySteps([
        ...harness.random.drawList(45, 45, () => harness.random.pick(mutations)),
        'copyGrouping',
      ]);
    }
  },
  3_600_000,
);
