-- A restore or a failover reuses revision numbers, so each revision also gets a random id.
ALTER TABLE "corpus"
    ADD COLUMN "revision_id" UUID NOT NULL DEFAULT gen_random_uuid(),
    ADD COLUMN "analyzer_version" INTEGER NOT NULL DEFAULT 1;

ALTER TABLE "change"
    ADD COLUMN "parent_revision_id" UUID NOT NULL DEFAULT gen_random_uuid(),
    ADD COLUMN "rows_collected" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "change" ALTER "parent_revision_id" DROP DEFAULT;

-- Counts without a revision id cannot be validated. They are recomputed on demand.
TRUNCATE "stored_count";
ALTER TABLE "stored_count"
    ADD COLUMN "revision_id" UUID NOT NULL,
    DROP CONSTRAINT "stored_count_pkey",
    ADD CONSTRAINT "stored_count_pkey" PRIMARY KEY ("corpus_id", "key", "revision_id", "part");

ALTER TABLE "clustering_run" ADD COLUMN "metrics" JSONB;
ALTER TABLE "label_scheme" ADD COLUMN "source" JSONB;

CREATE TABLE "schema_alias" (
    "name" TEXT NOT NULL,
    CONSTRAINT "schema_alias_pkey" PRIMARY KEY ("name")
);

-- Version 0.1.0 wrote and read UTC clock times as if they were in the connection's default time zone. Connections now
-- use UTC, so convert each value to the instant that the API returned for it.
SET LOCAL TimeZone TO DEFAULT;
UPDATE "corpus" SET "created_at" = "created_at"::TIMESTAMP AT TIME ZONE 'UTC';
UPDATE "grouping" SET "created_at" = "created_at"::TIMESTAMP AT TIME ZONE 'UTC';
