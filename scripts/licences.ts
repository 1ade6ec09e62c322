import { globSync, readFileSync } from 'node:fs';

/** Concatenates the licences of the packages that have code in a bundle. */
export function collectLicences(bundledFiles: string[]): string {
  const directories = bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(directories)]
    .sort()
    .map((directory) => {
      const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
      const texts = globSync(`${directory}/{LICEN[CS]E,licen[cs]e,NOTICE}*`).map((file) => readFileSync(file, 'utf8'));
      return [`# ${name} ${version} (${license})`, ...texts].join('\n\n');
    })
    .join('\n\n');
}
