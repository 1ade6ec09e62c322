// Decides which schema of a PostgreSQL database contains Corpuscope's tables.
import { quoteText, UserError } from '../common/errors.ts';
import type { Query } from './database.ts';
import { sql } from './sql.ts';

/** PostgreSQL would truncate a longer identifier. */
const MAX_IDENTIFIER_BYTES = 63;

/**
 * Returns `requestedSchema`, or without one the first existing schema on the `search_path`.
 *
 * Version 0.1.0 ignored `?schema=` and stored its tables in `public`. So the result is `public` if that schema is still
 * in the format of 0.1.0 and `requestedSchema` has no tables, or if an earlier start recorded that decision.
 */
export async function resolveSchema(query: Query, requestedSchema: string | undefined): Promise<string> {
  if (requestedSchema === undefined) return getCurrentSchema(query);
  if (Buffer.byteLength(requestedSchema) > MAX_IDENTIFIER_BYTES || /["\0]/.test(requestedSchema)) {
    throw new UserError(
      'UNAVAILABLE',
      `The schema parameter must have at most ${MAX_IDENTIFIER_BYTES} bytes and no double quote or NUL, but is ${quoteText(requestedSchema)}.`,
    );
  }
  const hasTable = async (schema: string, table: string): Promise<boolean> =>
    (await findTableColumns(query, schema, table)).length > 0;

  if (await hasTable('public', 'schema_alias')) {
    const aliases = await query(sql`SELECT FROM public.schema_alias WHERE name = ${requestedSchema}`);
    return aliases.length > 0 ? 'public' : requestedSchema;
  }
  const columns = await findTableColumns(query, 'public', 'corpus');
  const isPublicUnmigrated = columns.includes('block_postings') && !columns.includes('revision_id');
  return isPublicUnmigrated && !(await hasTable(requestedSchema, 'term_vector')) ? 'public' : requestedSchema;
}

export async function recordSchemaAlias(query: Query, name: string): Promise<void> {
  if ((await query(sql`SELECT FROM schema_alias WHERE name = ${name}`)).length > 0) return;
  await query(sql`INSERT INTO schema_alias (name) VALUES (${name})`);
}

/** Returns no names if the table does not exist, or if the current role has no access to it. */
export async function findTableColumns(query: Query, schema: string, table: string): Promise<string[]> {
  const columns = await query<{ name: string }>(sql`
    SELECT attname AS name
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = ${schema} AND relname = ${table}
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')`);
  return columns.map(({ name }) => name);
}

async function getCurrentSchema(query: Query): Promise<string> {
  const [{ schema, searchPath }] = await query<{ schema: string | null; searchPath: string }>(
    sql`SELECT current_schema() AS schema, current_setting('search_path') AS "searchPath"`,
  );
  if (schema !== null) return schema;
  throw new UserError(
    'UNAVAILABLE',
    `No schema on the search_path (${searchPath}) exists. Create one, or add ?schema=NAME to DATABASE_URL.`,
  );
}
