-- SQLite
ALTER TABLE "products" ADD COLUMN "adjusted" INTEGER DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "booked" INTEGER DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "missing" INTEGER DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "history" TEXT;
ALTER TABLE "products" ADD COLUMN "changed_at" INTEGER;
ALTER TABLE "products" ADD COLUMN "counted_at" INTEGER;
ALTER TABLE "movements" ADD COLUMN "counted_at" INTEGER;
ALTER TABLE "movements" ADD COLUMN "counted" INTEGER DEFAULT 0;
CREATE TABLE "history_pages" ("key" TEXT PRIMARY KEY, "sku" TEXT NOT NULL, "until" INTEGER, "lines" TEXT NOT NULL) WITHOUT ROWID;
<<<<<<< HEAD
ALTER TABLE "deployment" ADD COLUMN "watermark" INTEGER;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" TEXT;
ALTER TABLE "deployment" ADD COLUMN "heartbeat" INTEGER;
ALTER TABLE "deployment" ADD COLUMN "folder" TEXT;
ALTER TABLE "deployment" ADD COLUMN "original_folder" TEXT;
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" INTEGER DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" INTEGER DEFAULT 0;
=======
ALTER TABLE "deployment" ADD COLUMN "backup_at" INTEGER;
>>>>>>> 259742d (Add the recovery drill as a guide, and test blocks, refused parcels and outages against the provider's ledger)
INSERT INTO schema_migrations VALUES (3);
-- PostgreSQL
ALTER TABLE "products" ADD COLUMN "adjusted" BIGINT DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "booked" BIGINT DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "missing" BIGINT DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "history" TEXT COLLATE "C";
ALTER TABLE "products" ADD COLUMN "changed_at" TIMESTAMPTZ;
ALTER TABLE "products" ADD COLUMN "counted_at" TIMESTAMPTZ;
ALTER TABLE "movements" ADD COLUMN "counted_at" TIMESTAMPTZ;
ALTER TABLE "movements" ADD COLUMN "counted" BIGINT DEFAULT 0;
CREATE TABLE "history_pages" ("key" TEXT COLLATE "C" PRIMARY KEY, "sku" TEXT COLLATE "C" NOT NULL, "until" TIMESTAMPTZ, "lines" TEXT COLLATE "C" NOT NULL) ;
<<<<<<< HEAD
ALTER TABLE "deployment" ADD COLUMN "watermark" TIMESTAMPTZ;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "heartbeat" TIMESTAMPTZ;
ALTER TABLE "deployment" ADD COLUMN "folder" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "original_folder" TEXT COLLATE "C";
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" BIGINT DEFAULT 0;
=======
ALTER TABLE "deployment" ADD COLUMN "backup_at" TIMESTAMPTZ;
>>>>>>> 259742d (Add the recovery drill as a guide, and test blocks, refused parcels and outages against the provider's ledger)
INSERT INTO schema_migrations VALUES (3);
-- DuckDB
ALTER TABLE "products" ADD COLUMN "adjusted" BIGINT DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "booked" BIGINT DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "missing" BIGINT DEFAULT 0;
ALTER TABLE "products" ADD COLUMN "history" VARCHAR;
ALTER TABLE "products" ADD COLUMN "changed_at" TIMESTAMP;
ALTER TABLE "products" ADD COLUMN "counted_at" TIMESTAMP;
ALTER TABLE "movements" ADD COLUMN "counted_at" TIMESTAMP;
ALTER TABLE "movements" ADD COLUMN "counted" BIGINT DEFAULT 0;
CREATE TABLE "history_pages" ("key" VARCHAR PRIMARY KEY, "sku" VARCHAR NOT NULL, "until" TIMESTAMP, "lines" VARCHAR NOT NULL);
<<<<<<< HEAD
ALTER TABLE "deployment" ADD COLUMN "watermark" TIMESTAMP;
ALTER TABLE "deployment" ADD COLUMN "peer_watermarks" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "heartbeat" TIMESTAMP;
ALTER TABLE "deployment" ADD COLUMN "folder" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "original_folder" VARCHAR;
ALTER TABLE "deployment" ADD COLUMN "unconfirmed" BIGINT DEFAULT 0;
ALTER TABLE "deployment" ADD COLUMN "keeps_notifications" BIGINT DEFAULT 0;
=======
ALTER TABLE "deployment" ADD COLUMN "backup_at" TIMESTAMP;
>>>>>>> 259742d (Add the recovery drill as a guide, and test blocks, refused parcels and outages against the provider's ledger)
INSERT INTO schema_migrations VALUES (3);
