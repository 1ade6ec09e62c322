// Generates the Prisma client, the resolver types and the typed operations of the CLI and the report.
import { execFileSync } from 'node:child_process';
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codegen } from '@graphql-codegen/core';
import * as typescript from '@graphql-codegen/typescript';
import * as operations from '@graphql-codegen/typescript-operations';
import * as resolvers from '@graphql-codegen/typescript-resolvers';
import {
  buildASTSchema,
  concatAST,
  type DocumentNode,
  getOperationAST,
  isTypeDefinitionNode,
  Kind,
  parse,
  print,
  separateOperations,
  stripIgnoredCharacters,
} from 'graphql';
import { declareVariables } from './declare-variables.ts';

process.chdir(join(import.meta.dirname, '..'));
const schema = parse(readFileSync('schema.graphql', 'utf8'));

function writeOutput(path: string, source: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, source);
}

function generatePrismaClient(): void {
  execFileSync(process.execPath, ['node_modules/prisma/build/index.js', 'generate'], {
    // `prisma generate` does not use the schema engine, but downloads it unless this variable names an existing file.
    env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
    stdio: 'pipe',
  });
}

/** Returns the schema types for which src/graphql/models.ts exports a type of the same name. */
function listModelNames(): string[] {
  const source = readFileSync('src/graphql/models.ts', 'utf8');
  const exportedNames = new Set(
    source
      .matchAll(/^export (?:type|interface) (?:\{([^}]*)\}|(\w+))/gm)
      .flatMap(([, specifiers, declaredName]) => specifiers?.match(/\w+(?=\s*(,|$))/g) ?? [declaredName]),
  );
  return schema.definitions
    .filter(isTypeDefinitionNode)
    .map(({ name }) => name.value)
    .filter((name) => exportedNames.has(name));
}

async function generateResolverTypes(): Promise<void> {
  const filename = 'src/graphql/generated/resolvers.ts';
  const source = await codegen({
    filename,
    schema,
    documents: [],
    plugins: [{ typescript: {} }, { resolvers: {} }],
    pluginMap: { typescript, resolvers },
    config: {
      useTypeImports: true,
      enumsAsTypes: true,
      disableDescriptions: true,
      maybeValue: 'T | null | undefined',
      scalars: { JSON: 'unknown', DateTime: 'Date' },
      contextType: '../models.ts#Context',
      mapperTypeSuffix: 'Model',
      mappers: Object.fromEntries(listModelNames().map((name) => [name, `../models.ts#${name}`])),
    },
  });
  writeOutput(filename, source);
}

function readDocuments(directory: string): DocumentNode {
  const paths = globSync(`${directory}/**/*.graphql`).sort();
  return concatAST(paths.map((path) => parse(readFileSync(path, 'utf8'))));
}

/** Returns the operations under `directory`, with their variables declared, its fragments and those of src/common. */
function readOperations(directory: string): DocumentNode {
  const { definitions } = concatAST([...new Set(['src/common', directory])].map(readDocuments));
  const fragments = definitions.filter(({ kind }) => kind === Kind.FRAGMENT_DEFINITION);
  const typeSystem = buildASTSchema(schema);
  const declaredOperations = readDocuments(directory)
    .definitions.filter(({ kind }) => kind === Kind.OPERATION_DEFINITION)
    .flatMap((operation) =>
      Object.values(separateOperations({ kind: Kind.DOCUMENT, definitions: [operation, ...fragments] })),
    )
    .map((document) => declareVariables(typeSystem, document));
  return { kind: Kind.DOCUMENT, definitions: [...declaredOperations, ...fragments] };
}

/**
 * For each operation `Name` in the .graphql files under `directory`, writes its types and a typed string constant,
 * `NameDocument`. The constants are strings so that a client does not have to load the graphql package.
 */
async function generateOperations(directory: string): Promise<void> {
  const filename = `${directory}/generated/operations.ts`;
  const definitions = readOperations(directory);
  const documents = [{ location: directory, document: definitions }];
  const types = await codegen({
    filename,
    schema,
    documents,
    plugins: [{ operations: {} }],
    pluginMap: { operations },
    config: { disableDescriptions: true, scalars: { JSON: 'unknown', DateTime: 'string' } },
  });
  const operationsByName = separateOperations(definitions);
  const constants = Object.entries(operationsByName).map(([name, document]) => {
    const type = name + (getOperationAST(document)!.operation === 'query' ? 'Query' : 'Mutation');
    const text = JSON.stringify(stripIgnoredCharacters(print(document)));
    return `export const ${name}Document: Operation<${type}, ${type}Variables> = ${text};`;
  });
  const header = "import type { Operation } from '../../common/graphql-operation.ts';";
  writeOutput(filename, [header, types, ...constants, ''].join('\n'));
}

generatePrismaClient();
await generateResolverTypes();
await generateOperations('src/common');
await generateOperations('src/cli');
await generateOperations('src/report');
