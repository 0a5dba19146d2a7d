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
ALTER TABLE "orders" ADD COLUMN "lost_movements" TEXT;
ALTER TABLE "orders" ADD COLUMN "stable_keys" INTEGER DEFAULT 0;
CREATE TABLE "refused_requests" ("key" TEXT PRIMARY KEY, "digest" TEXT NOT NULL, "detail" TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE "lost_orders" ("fingerprint" TEXT PRIMARY KEY, "order_id" TEXT NOT NULL, "movements" TEXT) ;
CREATE TABLE "recovery" ("key" TEXT PRIMARY KEY, "recovery" TEXT NOT NULL) ;
ALTER TABLE "deployment" ADD COLUMN "backup_at" INTEGER;
INSERT INTO schema_migrations VALUES (3);
-- PostgreSQL
ALTER TABLE "orders" ADD COLUMN "refused_parcels" TEXT COLLATE "C";
ALTER TABLE "orders" ADD COLUMN "lost_movements" TEXT COLLATE "C";
ALTER TABLE "orders" ADD COLUMN "stable_keys" BIGINT DEFAULT 0;
CREATE TABLE "refused_requests" ("key" TEXT COLLATE "C" PRIMARY KEY, "digest" TEXT COLLATE "C" NOT NULL, "detail" TEXT COLLATE "C" NOT NULL) ;
CREATE TABLE "lost_orders" ("fingerprint" TEXT COLLATE "C" PRIMARY KEY, "order_id" TEXT COLLATE "C" NOT NULL, "movements" TEXT COLLATE "C") ;
CREATE TABLE "recovery" ("key" TEXT COLLATE "C" PRIMARY KEY, "recovery" TEXT COLLATE "C" NOT NULL) ;
ALTER TABLE "deployment" ADD COLUMN "backup_at" TIMESTAMPTZ;
INSERT INTO schema_migrations VALUES (3);
-- DuckDB
ALTER TABLE "orders" ADD COLUMN "refused_parcels" VARCHAR;
ALTER TABLE "orders" ADD COLUMN "lost_movements" VARCHAR;
ALTER TABLE "orders" ADD COLUMN "stable_keys" BIGINT DEFAULT 0;
CREATE TABLE "refused_requests" ("key" VARCHAR PRIMARY KEY, "digest" VARCHAR NOT NULL, "detail" VARCHAR NOT NULL);
<<<<<<< HEAD
>>>>>>> d99e2b1 (Block the dispatch of unpaid orders, keep refused parcels, and let paid orders outlast an outage)
=======
CREATE TABLE "lost_orders" ("fingerprint" VARCHAR PRIMARY KEY, "order_id" VARCHAR NOT NULL, "movements" VARCHAR);
CREATE TABLE "recovery" ("key" VARCHAR PRIMARY KEY, "recovery" VARCHAR NOT NULL);
ALTER TABLE "deployment" ADD COLUMN "backup_at" TIMESTAMP;
>>>>>>> 259742d (Add the recovery drill as a guide, and test blocks, refused parcels and outages against the provider's ledger)
INSERT INTO schema_migrations VALUES (3);
