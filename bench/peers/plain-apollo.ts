// An upper bound on the throughput of a server built on Apollo: no data, no plug-in and no log. Sends its URL to its parent.
import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';

const server = new ApolloServer({ typeDefs: 'type Query { nothing: Boolean }' });
const { url } = await startStandaloneServer(server, { listen: { host: '127.0.0.1', port: 0 } });
process.send!(url);
process.once('disconnect', () => process.exit());
