-- SQLite
<<<<<<< HEAD
ALTER TABLE "deployment" ADD COLUMN "watermark" INTEGER;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" TEXT;
ALTER TABLE "deployment" ADD COLUMN "heartbeat" INTEGER;
ALTER TABLE "deployment" ADD COLUMN "folder" TEXT;
ALTER TABLE "deployment" ADD COLUMN "original_folder" TEXT;
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" INTEGER DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" INTEGER DEFAULT 0;
INSERT INTO schema_migrations VALUES (3);
-- PostgreSQL
ALTER TABLE "deployment" ADD COLUMN "watermark" TIMESTAMPTZ;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "heartbeat" TIMESTAMPTZ;
ALTER TABLE "deployment" ADD COLUMN "folder" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "original_folder" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" BIGINT DEFAULT 0;
INSERT INTO schema_migrations VALUES (3);
-- DuckDB
ALTER TABLE "deployment" ADD COLUMN "watermark" TIMESTAMP;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "heartbeat" TIMESTAMP;
ALTER TABLE "deployment" ADD COLUMN "folder" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "original_folder" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" BIGINT DEFAULT 0;
=======
ALTER TABLE "orders" ADD COLUMN "refused_parcels" TEXT;
CREATE TABLE "refused_requests" ("key" TEXT PRIMARY KEY, "digest" TEXT NOT NULL, "detail" TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO schema_migrations VALUES (3);
-- PostgreSQL
ALTER TABLE "orders" ADD COLUMN "refused_parcels" TEXT COLLATE "C";
CREATE TABLE "refused_requests" ("key" TEXT COLLATE "C" PRIMARY KEY, "digest" TEXT COLLATE "C" NOT NULL, "detail" TEXT COLLATE "C" NOT NULL) ;
INSERT INTO schema_migrations VALUES (3);
-- DuckDB
ALTER TABLE "orders" ADD COLUMN "refused_parcels" VARCHAR;
CREATE TABLE "refused_requests" ("key" VARCHAR PRIMARY KEY, "digest" VARCHAR NOT NULL, "detail" VARCHAR NOT NULL);
>>>>>>> d99e2b1 (Block the dispatch of unpaid orders, keep refused parcels, and let paid orders outlast an outage)
INSERT INTO schema_migrations VALUES (3);
