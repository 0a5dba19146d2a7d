-- SQLite
CREATE TABLE "notifications" ("key" TEXT PRIMARY KEY, "order_id" TEXT NOT NULL, "type" TEXT NOT NULL, "reason" TEXT, "time" INTEGER, "sent_at" INTEGER, "purchase" TEXT NOT NULL, "due_at" INTEGER, "leased" INTEGER NOT NULL, "tries" INTEGER NOT NULL, "unknown_since" INTEGER, "traceparent" TEXT) ;
CREATE INDEX "notifications_by_due_at" ON "notifications" ("due_at", "key") WHERE "due_at" IS NOT NULL;
CREATE TABLE "dead_letters" ("id" TEXT PRIMARY KEY, "topic" TEXT NOT NULL, "reason" TEXT NOT NULL, "record" TEXT NOT NULL, "parked_at" INTEGER) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" INTEGER PRIMARY KEY AUTOINCREMENT, "created_at" INTEGER, "messages" INTEGER NOT NULL, "payload" TEXT NOT NULL) ;
INSERT INTO schema_migrations VALUES (1);
-- PostgreSQL
CREATE TABLE "notifications" ("key" TEXT COLLATE "C" PRIMARY KEY, "order_id" TEXT COLLATE "C" NOT NULL, "type" TEXT COLLATE "C" NOT NULL, "reason" TEXT COLLATE "C", "time" TIMESTAMPTZ, "sent_at" TIMESTAMPTZ, "purchase" TEXT COLLATE "C" NOT NULL, "due_at" TIMESTAMPTZ, "leased" BIGINT NOT NULL, "tries" BIGINT NOT NULL, "unknown_since" TIMESTAMPTZ, "traceparent" TEXT COLLATE "C") ;
CREATE INDEX "notifications_by_due_at" ON "notifications" ("due_at", "key") WHERE "due_at" IS NOT NULL;
CREATE TABLE "dead_letters" ("id" TEXT COLLATE "C" PRIMARY KEY, "topic" TEXT COLLATE "C" NOT NULL, "reason" TEXT COLLATE "C" NOT NULL, "record" TEXT COLLATE "C" NOT NULL, "parked_at" TIMESTAMPTZ) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "created_at" TIMESTAMPTZ, "messages" BIGINT NOT NULL, "payload" TEXT COLLATE "C" NOT NULL) WITH (toast_tuple_target = 8160, vacuum_index_cleanup = on,
	autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500, autovacuum_vacuum_cost_delay = 0,
	toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 500, toast.autovacuum_vacuum_cost_delay = 0);
	ALTER TABLE outbox ALTER payload SET STORAGE EXTERNAL;
INSERT INTO schema_migrations VALUES (1);
-- DuckDB
CREATE TABLE "notifications" ("key" VARCHAR PRIMARY KEY, "order_id" VARCHAR NOT NULL, "type" VARCHAR NOT NULL, "reason" VARCHAR, "time" TIMESTAMP, "sent_at" TIMESTAMP, "purchase" VARCHAR NOT NULL, "due_at" TIMESTAMP, "leased" BIGINT NOT NULL, "tries" BIGINT NOT NULL, "unknown_since" TIMESTAMP, "traceparent" VARCHAR);
CREATE TABLE "dead_letters" ("id" VARCHAR PRIMARY KEY, "topic" VARCHAR NOT NULL, "reason" VARCHAR NOT NULL, "record" VARCHAR NOT NULL, "parked_at" TIMESTAMP);
CREATE TABLE "outbox" ("id" BIGINT NOT NULL DEFAULT nextval('serial'), "created_at" TIMESTAMP, "messages" BIGINT NOT NULL, "payload" VARCHAR NOT NULL);
INSERT INTO schema_migrations VALUES (1);
