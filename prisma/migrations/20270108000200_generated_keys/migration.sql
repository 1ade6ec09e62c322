ALTER TABLE "corpus" ADD COLUMN "has_generated_keys" BOOLEAN NOT NULL DEFAULT false;
