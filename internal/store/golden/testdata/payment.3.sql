-- SQLite
CREATE TABLE "provider_differences" ("key" TEXT PRIMARY KEY, "id" TEXT NOT NULL, "provider" TEXT NOT NULL, "open_since" INTEGER, "accepted_at" INTEGER, "finding" TEXT NOT NULL) ;
CREATE INDEX "provider_differences_by_id" ON "provider_differences" ("id", "key");
CREATE INDEX "provider_differences_by_open_since" ON "provider_differences" ("open_since", "key") WHERE "open_since" IS NOT NULL;
CREATE INDEX "provider_differences_by_accepted_at" ON "provider_differences" ("accepted_at", "key") WHERE "accepted_at" IS NOT NULL;
ALTER TABLE "deployment" ADD COLUMN "watermark" INTEGER;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" TEXT;
ALTER TABLE "deployment" ADD COLUMN "heartbeat" INTEGER;
ALTER TABLE "deployment" ADD COLUMN "folder" TEXT;
ALTER TABLE "deployment" ADD COLUMN "original_folder" TEXT;
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" INTEGER DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" INTEGER DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "backup_at" INTEGER;
INSERT INTO schema_migrations VALUES (3);
-- PostgreSQL
CREATE TABLE "provider_differences" ("key" TEXT COLLATE "C" PRIMARY KEY, "id" TEXT COLLATE "C" NOT NULL, "provider" TEXT COLLATE "C" NOT NULL, "open_since" TIMESTAMPTZ, "accepted_at" TIMESTAMPTZ, "finding" TEXT COLLATE "C" NOT NULL) ;
CREATE INDEX "provider_differences_by_id" ON "provider_differences" ("id", "key");
CREATE INDEX "provider_differences_by_open_since" ON "provider_differences" ("open_since", "key") WHERE "open_since" IS NOT NULL;
CREATE INDEX "provider_differences_by_accepted_at" ON "provider_differences" ("accepted_at", "key") WHERE "accepted_at" IS NOT NULL;
ALTER TABLE "deployment" ADD COLUMN "watermark" TIMESTAMPTZ;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "heartbeat" TIMESTAMPTZ;
ALTER TABLE "deployment" ADD COLUMN "folder" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "original_folder" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "backup_at" TIMESTAMPTZ;
INSERT INTO schema_migrations VALUES (3);
-- DuckDB
CREATE TABLE "provider_differences" ("key" VARCHAR PRIMARY KEY, "id" VARCHAR NOT NULL, "provider" VARCHAR NOT NULL, "open_since" TIMESTAMP, "accepted_at" TIMESTAMP, "finding" VARCHAR NOT NULL);
ALTER TABLE "deployment" ADD COLUMN "watermark" TIMESTAMP;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "heartbeat" TIMESTAMP;
ALTER TABLE "deployment" ADD COLUMN "folder" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "original_folder" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "backup_at" TIMESTAMP;
INSERT INTO schema_migrations VALUES (3);
