-- SQLite
CREATE TABLE "provider_differences" ("key" TEXT PRIMARY KEY, "id" TEXT NOT NULL, "provider" TEXT NOT NULL, "open_since" INTEGER, "accepted_at" INTEGER, "finding" TEXT NOT NULL) ;
CREATE INDEX "provider_differences_by_id" ON "provider_differences" ("id", "key");
CREATE INDEX "provider_differences_by_open_since" ON "provider_differences" ("open_since", "key") WHERE "open_since" IS NOT NULL;
CREATE INDEX "provider_differences_by_accepted_at" ON "provider_differences" ("accepted_at", "key") WHERE "accepted_at" IS NOT NULL;
INSERT INTO schema_migrations VALUES (3);
-- PostgreSQL
CREATE TABLE "provider_differences" ("key" TEXT COLLATE "C" PRIMARY KEY, "id" TEXT COLLATE "C" NOT NULL, "provider" TEXT COLLATE "C" NOT NULL, "open_since" TIMESTAMPTZ, "accepted_at" TIMESTAMPTZ, "finding" TEXT COLLATE "C" NOT NULL) ;
CREATE INDEX "provider_differences_by_id" ON "provider_differences" ("id", "key");
CREATE INDEX "provider_differences_by_open_since" ON "provider_differences" ("open_since", "key") WHERE "open_since" IS NOT NULL;
CREATE INDEX "provider_differences_by_accepted_at" ON "provider_differences" ("accepted_at", "key") WHERE "accepted_at" IS NOT NULL;
INSERT INTO schema_migrations VALUES (3);
-- DuckDB
CREATE TABLE "provider_differences" ("key" VARCHAR PRIMARY KEY, "id" VARCHAR NOT NULL, "provider" VARCHAR NOT NULL, "open_since" TIMESTAMP, "accepted_at" TIMESTAMP, "finding" VARCHAR NOT NULL);
INSERT INTO schema_migrations VALUES (3);
