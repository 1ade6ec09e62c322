/** The bulk tables, whose rows belong to the revisions from `since` up to, but not including, `until`. */
export const VERSIONED_TABLES = ['document', 'term_vector', 'assignment', 'labels', 'vocabulary'] as const;
export type VersionedTable = (typeof VERSIONED_TABLES)[number];
