// Compiled and run in a project that has installed only Corpuscope.
import { contingencyOfLabels, countTerms, listTopTerms, scoreAgreement } from 'corpuscope/metrics';

// Rosenberg and Hirschberg 2007, figure 2, solution A.
const table = contingencyOfLabels('aaabcabbbcabccc'.split(''), '111112222233333'.split(''));
const score: number | null = scoreAgreement(table, { metric: 'V_MEASURE' });
if (score?.toFixed(2) !== '0.14') throw new Error(`Expected a V-measure of 0.14, but got ${score}.`);

const [{ term }] = listTopTerms(countTerms([['rain', 'today'], ['today']], ['weather', 'sport']));
if (term !== 'rain') throw new Error(`Expected the top term to be "rain", but got "${term}".`);

// @ts-expect-error This line compiles only if the package's type declarations are missing.
export const invalidScore: Parameters<typeof scoreAgreement>[1] = { metric: 'V-MEASURE' };
