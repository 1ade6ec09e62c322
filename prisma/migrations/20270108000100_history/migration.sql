ALTER TABLE "corpus"
    ADD COLUMN "uid" UUID NOT NULL DEFAULT gen_random_uuid(),
    ADD COLUMN "history_bytes" DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE "label_scheme" ADD COLUMN "is_from_run" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "clustering_run" ADD COLUMN "is_edited" BOOLEAN NOT NULL DEFAULT false;

-- `pg_restore --clean` of an earlier release's backup leaves this table behind. A foreign key would make it fail.
DROP TABLE IF EXISTS "grouping_version";
CREATE TABLE "grouping_version" (
    "corpus_id" INTEGER NOT NULL,
    "grouping" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "revision_id" UUID NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "operation" TEXT NOT NULL,
    "changed_document_count" INTEGER NOT NULL,
    "changed_title_count" INTEGER NOT NULL,
    "delta" JSONB COMPRESSION lz4,
    "assignments" BYTEA COMPRESSION lz4,
    "byte_count" INTEGER NOT NULL DEFAULT 0,
    CONSTRAINT "grouping_version_pkey" PRIMARY KEY ("corpus_id", "grouping", "revision")
);
CREATE INDEX "grouping_version_corpus_id_revision_idx" ON "grouping_version" ("corpus_id", "revision");

-- Each stored grouping starts with one version, and each corpus with the id of its current revision.
INSERT INTO "grouping_version"
    ("corpus_id", "grouping", "revision", "revision_id", "created_at", "operation", "changed_document_count", "changed_title_count")
SELECT g."corpus_id", g."number", g."revision", gen_random_uuid(), g."created_at",
    CASE WHEN s."number" IS NULL THEN 'createRun' WHEN s."source" IS NULL THEN 'setLabels' ELSE 'deriveLabelScheme' END,
    g."document_count",
    (SELECT coalesce(sum(jsonb_array_length(l."titles")), 0) FROM "labels" l
     WHERE l."corpus_id" = g."corpus_id" AND l."grouping" = g."number" AND l."since" <= c."revision" AND l."until" > c."revision")
FROM "grouping" g
JOIN "corpus" c ON c."id" = g."corpus_id"
LEFT JOIN "label_scheme" s ON s."corpus_id" = g."corpus_id" AND s."number" = g."number"
UNION ALL
SELECT "id", 0, "revision", "revision_id", "created_at", '', 0, 0 FROM "corpus";
