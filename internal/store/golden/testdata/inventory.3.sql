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
INSERT INTO schema_migrations VALUES (3);
