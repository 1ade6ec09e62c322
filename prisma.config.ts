// For Prisma's command line: `prisma migrate deploy` and `prisma studio` use the PostgreSQL server at DATABASE_URL.
import { defineConfig } from 'prisma/config';
import { loadEnvFile } from './src/common/env-file.ts';

loadEnvFile('.env', process.env);

export default defineConfig({
  schema: 'prisma/schema.prisma',
  migrations: { path: 'prisma/migrations' },
  datasource: { url: process.env.DATABASE_URL },
});
