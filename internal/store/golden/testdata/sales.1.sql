-- SQLite
CREATE TABLE "sales" ("order_id" TEXT PRIMARY KEY, "time" INTEGER, "currency" TEXT NOT NULL, "cancelled" INTEGER NOT NULL, "items" TEXT NOT NULL) ;
CREATE INDEX "sales_by_time" ON "sales" ("time", "order_id") WHERE "time" IS NOT NULL;
CREATE TABLE "products_by_hour" ("key" TEXT PRIMARY KEY, "hour" INTEGER, "currency" TEXT NOT NULL, "sku" TEXT, "units" INTEGER NOT NULL, "revenue" TEXT NOT NULL) ;
CREATE TABLE "orders_by_hour" ("key" TEXT PRIMARY KEY, "hour" INTEGER, "currency" TEXT NOT NULL, "sku" TEXT, "orders" INTEGER NOT NULL, "revenue" TEXT NOT NULL) ;
CREATE TABLE "dead_letters" ("id" TEXT PRIMARY KEY, "topic" TEXT NOT NULL, "reason" TEXT NOT NULL, "record" TEXT NOT NULL, "parked_at" INTEGER) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" INTEGER PRIMARY KEY AUTOINCREMENT, "created_at" INTEGER, "messages" INTEGER NOT NULL, "payload" TEXT NOT NULL) ;
INSERT INTO schema_migrations VALUES (1);
-- PostgreSQL
CREATE TABLE "sales" ("order_id" TEXT COLLATE "C" PRIMARY KEY, "time" TIMESTAMPTZ, "currency" TEXT COLLATE "C" NOT NULL, "cancelled" BIGINT NOT NULL, "items" TEXT COLLATE "C" NOT NULL) ;
CREATE INDEX "sales_by_time" ON "sales" ("time", "order_id") WHERE "time" IS NOT NULL;
CREATE TABLE "products_by_hour" ("key" TEXT COLLATE "C" PRIMARY KEY, "hour" TIMESTAMPTZ, "currency" TEXT COLLATE "C" NOT NULL, "sku" TEXT COLLATE "C", "units" BIGINT NOT NULL, "revenue" TEXT COLLATE "C" NOT NULL) ;
CREATE TABLE "orders_by_hour" ("key" TEXT COLLATE "C" PRIMARY KEY, "hour" TIMESTAMPTZ, "currency" TEXT COLLATE "C" NOT NULL, "sku" TEXT COLLATE "C", "orders" BIGINT NOT NULL, "revenue" TEXT COLLATE "C" NOT NULL) ;
CREATE TABLE "dead_letters" ("id" TEXT COLLATE "C" PRIMARY KEY, "topic" TEXT COLLATE "C" NOT NULL, "reason" TEXT COLLATE "C" NOT NULL, "record" TEXT COLLATE "C" NOT NULL, "parked_at" TIMESTAMPTZ) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "created_at" TIMESTAMPTZ, "messages" BIGINT NOT NULL, "payload" TEXT COLLATE "C" NOT NULL) WITH (toast_tuple_target = 8160, vacuum_index_cleanup = on,
	autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500, autovacuum_vacuum_cost_delay = 0,
	toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 500, toast.autovacuum_vacuum_cost_delay = 0);
	ALTER TABLE outbox ALTER payload SET STORAGE EXTERNAL;
INSERT INTO schema_migrations VALUES (1);
-- DuckDB
CREATE TABLE "sales" ("order_id" VARCHAR PRIMARY KEY, "time" TIMESTAMP, "currency" VARCHAR NOT NULL, "cancelled" BIGINT NOT NULL, "items" VARCHAR NOT NULL);
CREATE TABLE "products_by_hour" ("key" VARCHAR PRIMARY KEY, "hour" TIMESTAMP, "currency" VARCHAR NOT NULL, "sku" VARCHAR, "units" BIGINT NOT NULL, "revenue" VARCHAR NOT NULL);
CREATE TABLE "orders_by_hour" ("key" VARCHAR PRIMARY KEY, "hour" TIMESTAMP, "currency" VARCHAR NOT NULL, "sku" VARCHAR, "orders" BIGINT NOT NULL, "revenue" VARCHAR NOT NULL);
CREATE TABLE "dead_letters" ("id" VARCHAR PRIMARY KEY, "topic" VARCHAR NOT NULL, "reason" VARCHAR NOT NULL, "record" VARCHAR NOT NULL, "parked_at" TIMESTAMP);
CREATE TABLE "outbox" ("id" BIGINT NOT NULL DEFAULT nextval('serial'), "created_at" TIMESTAMP, "messages" BIGINT NOT NULL, "payload" VARCHAR NOT NULL);
INSERT INTO schema_migrations VALUES (1);
