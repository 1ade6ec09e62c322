CREATE TABLE "corpus" (
    "id" SERIAL NOT NULL,
    "name" TEXT,
    "description" TEXT,
    "analyzer" JSONB NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "documents_revision" INTEGER NOT NULL DEFAULT 0,
    "index_revision" INTEGER NOT NULL DEFAULT 0,
    "document_count" INTEGER NOT NULL DEFAULT 0,
    "next_position" INTEGER NOT NULL DEFAULT 0,
    "next_key" INTEGER NOT NULL DEFAULT 0,
    "next_grouping" INTEGER NOT NULL DEFAULT 1,
    "default_scheme" INTEGER,
    "vocabulary_size" INTEGER NOT NULL DEFAULT 0,
    "has_dead_terms" BOOLEAN NOT NULL DEFAULT false,
    "block_postings" INTEGER[],
    "writer" TEXT,
    "writer_lock" TEXT,
    CONSTRAINT "corpus_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "corpus_name_key" ON "corpus"("name");

CREATE TABLE "grouping" (
    "corpus_id" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "revision" INTEGER NOT NULL,
    "document_count" INTEGER NOT NULL,
    "group_count" INTEGER NOT NULL,
    "code_count" INTEGER NOT NULL,
    CONSTRAINT "grouping_pkey" PRIMARY KEY ("corpus_id", "number"),
    CONSTRAINT "grouping_corpus_id_fkey" FOREIGN KEY ("corpus_id")
        REFERENCES "corpus"("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "grouping_corpus_id_name_key" ON "grouping"("corpus_id", "name");

CREATE TABLE "label_scheme" (
    "corpus_id" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "is_multi_label" BOOLEAN NOT NULL,
    CONSTRAINT "label_scheme_pkey" PRIMARY KEY ("corpus_id", "number"),
    CONSTRAINT "label_scheme_corpus_id_number_fkey" FOREIGN KEY ("corpus_id", "number")
        REFERENCES "grouping"("corpus_id", "number") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE "clustering_run" (
    "corpus_id" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "algorithm" TEXT,
    "params" JSONB,
    "tags" TEXT[],
    "notes" TEXT,
    "noise" TEXT,
    "noise_count" INTEGER NOT NULL,
    CONSTRAINT "clustering_run_pkey" PRIMARY KEY ("corpus_id", "number"),
    CONSTRAINT "clustering_run_corpus_id_number_fkey" FOREIGN KEY ("corpus_id", "number")
        REFERENCES "grouping"("corpus_id", "number") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE "document" (
    "corpus_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "block" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "until" INTEGER NOT NULL DEFAULT 2147483647,
    "key_hash" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "text" TEXT COMPRESSION lz4 NOT NULL,
    "metadata" JSONB COMPRESSION lz4,
    CONSTRAINT "document_pkey" PRIMARY KEY ("corpus_id", "position", "until", "block")
) WITH (toast_tuple_target = 8160);
CREATE INDEX "document_key_hash_idx" ON "document"("key_hash");

-- Term ids do not compress, and counting reads them fastest from the row itself.
CREATE TABLE "term_vector" (
    "corpus_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "block" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "until" INTEGER NOT NULL DEFAULT 2147483647,
    "terms" INTEGER[],
    "repeats" INTEGER[],
    CONSTRAINT "term_vector_pkey" PRIMARY KEY ("corpus_id", "position", "until", "block")
) WITH (toast_tuple_target = 8160);
ALTER TABLE "term_vector" ALTER "terms" SET STORAGE EXTERNAL, ALTER "repeats" SET STORAGE EXTERNAL;

CREATE TABLE "vocabulary" (
    "corpus_id" INTEGER NOT NULL,
    "first_id" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "until" INTEGER NOT NULL DEFAULT 2147483647,
    "terms" TEXT[] COMPRESSION lz4,
    CONSTRAINT "vocabulary_pkey" PRIMARY KEY ("corpus_id", "first_id", "until")
);

CREATE TABLE "labels" (
    "corpus_id" INTEGER NOT NULL,
    "grouping" INTEGER NOT NULL,
    "block" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "until" INTEGER NOT NULL DEFAULT 2147483647,
    "names" TEXT[] COMPRESSION lz4,
    "sizes" INTEGER[] COMPRESSION lz4,
    "sets" JSONB COMPRESSION lz4 NOT NULL,
    "titles" JSONB NOT NULL,
    CONSTRAINT "labels_pkey" PRIMARY KEY ("corpus_id", "grouping", "block", "until")
);

CREATE TABLE "assignment" (
    "corpus_id" INTEGER NOT NULL,
    "grouping" INTEGER NOT NULL,
    "block" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "until" INTEGER NOT NULL DEFAULT 2147483647,
    "codes" INTEGER[] COMPRESSION lz4,
    CONSTRAINT "assignment_pkey" PRIMARY KEY ("corpus_id", "grouping", "block", "until")
);

CREATE TABLE "change" (
    "corpus_id" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "groupings" INTEGER[],
    "changed_documents" BOOLEAN NOT NULL,
    "positions" BYTEA COMPRESSION lz4,
    "blocks" INTEGER[],
    "garbage" INTEGER NOT NULL,
    "texts_collected" BOOLEAN NOT NULL DEFAULT false,
    "keep_until" TIMESTAMPTZ(3) NOT NULL,
    CONSTRAINT "change_pkey" PRIMARY KEY ("corpus_id", "revision"),
    CONSTRAINT "change_corpus_id_fkey" FOREIGN KEY ("corpus_id")
        REFERENCES "corpus"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- Its data arrives compressed.
CREATE TABLE "stored_count" (
    "corpus_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "part" INTEGER NOT NULL,
    "part_count" INTEGER NOT NULL,
    "data" BYTEA NOT NULL,
    "stored_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "stored_count_pkey" PRIMARY KEY ("corpus_id", "key", "revision", "part")
);
ALTER TABLE "stored_count" ALTER "data" SET STORAGE EXTERNAL;
