// How an internal tool calls Corpuscope: one POST, and no client library. With the demo running:
//   node examples/dashboard.ts [CORPUS]
const url = process.env.CORPUSCOPE_URL ?? 'http://127.0.0.1:4000';
const token = process.env.CORPUSCOPE_TOKEN;

const QUERY = /* GraphQL */ `
  query Dashboard($corpus: String!) {
    corpus(name: $corpus) {
      leaderboard(first: 3) {
        nodes {
          rank
          score
          run {
            name
            vMeasure
          }
        }
      }
    }
  }
`;

interface Dashboard {
  corpus: {
    leaderboard: {
      nodes: { rank: number; score: number | null; run: { name: string; vMeasure: number | null } }[];
    };
  } | null;
}

async function sendQuery<Data>(query: string, variables: object): Promise<Data> {
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = (await response.json()) as { data: Data; errors?: { message: string }[] };
  if (errors) throw new Error(errors.map(({ message }) => message).join('\n'));
  return data;
}

const name = process.argv[2] ?? 'sotu';
const { corpus } = await sendQuery<Dashboard>(QUERY, { corpus: name });
if (!corpus) throw new Error(`There is no corpus named ${name}.`);

for (const { rank, score, run } of corpus.leaderboard.nodes) {
  console.log(`${rank}. ${run.name}: AMI ${score?.toFixed(3)}, V-measure ${run.vMeasure?.toFixed(3)}`);
}
