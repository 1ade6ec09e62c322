// The operations that Apollo Sandbox and GraphiQL open with: the demo's tour, adapted to a stored corpus.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RequestContext } from '../services/runtime/request-context.ts';
import type { Runtime } from '../services/runtime/runtime.ts';

const TOUR_DIRECTORY = join(import.meta.dirname, '../../examples/tour');
const CATALOG_TIMEOUT_MS = 5000;
/** A string argument. Every one in the tour names something that is stored. */
const STRING_ARGUMENT = /(?<=: )"[^"]*"/g;

const CORPORA_QUERY = `# Which corpora, label schemes and runs are stored?
query Corpora {
  corpora {
    nodes {
      name
      documentCount
      groupings {
        name
        groupCount
      }
    }
  }
}
`;

interface OpeningOptions {
  readonly hasDemo: boolean;
  /** The explorers' pages need no token, so they must then name no corpus. */
  readonly requiresToken: boolean;
}

export async function buildOpeningQuery(runtime: Runtime, { hasDemo, requiresToken }: OpeningOptions): Promise<string> {
  const tour = readdirSync(TOUR_DIRECTORY)
    .sort()
    .map((name) => readFileSync(join(TOUR_DIRECTORY, name), 'utf8'));
  if (hasDemo) return tour.join('\n');
  if (requiresToken) return CORPORA_QUERY;

  const names = await findStoredNames(runtime);
  const getName = (literal: string): string | undefined => names[literal.slice(1, -1)];
  const operations = tour
    .filter((operation) => operation.match(STRING_ARGUMENT)!.every((literal) => getName(literal) !== undefined))
    .map((operation) => operation.replace(STRING_ARGUMENT, (literal) => JSON.stringify(getName(literal))));
  return [...operations, CORPORA_QUERY].join('\n');
}

/** Maps the demo's names to those of the newest corpus, of its default scheme and of its two newest runs. */
async function findStoredNames(runtime: Runtime): Promise<Record<string, string | undefined>> {
  using context = new RequestContext(runtime, AbortSignal.timeout(CATALOG_TIMEOUT_MS));
  const [newest] = (await context.listCorpora()).toSorted((a, b) => b.id - a.id);
  const view = newest && (await context.findCorpus(newest.id));
  if (!view) return {};
  const { corpus, snapshot } = view;
  const scheme = snapshot.groupings.find(({ number }) => number === corpus.defaultScheme);
  const runs = snapshot.groupings.filter(({ run }) => run).slice(-2);
  return {
    sotu: corpus.name!,
    era: scheme?.name,
    'kmeans-5-seed0': runs.at(0)?.name,
    'kmeans-10-seed0': runs.at(1)?.name,
  };
}
