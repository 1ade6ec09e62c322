/** A resolver for the field of each entry in a registry of metrics. */
export function createRegistryResolvers<Metric extends string, Entry extends { readonly field: string }>(
  registry: Readonly<Record<Metric, Entry>>,
  resolverOf: (metric: Metric, entry: Entry) => unknown,
): object {
  const metrics = Object.keys(registry) as Metric[];
  return Object.fromEntries(metrics.map((metric) => [registry[metric].field, resolverOf(metric, registry[metric])]));
}
