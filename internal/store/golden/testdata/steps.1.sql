-- SQLite
CREATE TABLE "steps" ("key" TEXT PRIMARY KEY, "step" TEXT NOT NULL, "order_id" TEXT NOT NULL, "state" TEXT NOT NULL, "flow" TEXT NOT NULL, "attempt" INTEGER NOT NULL, "provider" TEXT NOT NULL, "reference" TEXT, "checkpoint" TEXT, "undo_wanted" INTEGER NOT NULL, "round" INTEGER NOT NULL, "lane" TEXT, "due_at" INTEGER, "leased" INTEGER NOT NULL, "tries" INTEGER NOT NULL, "unknown_since" INTEGER, "traceparent" TEXT, "journal" TEXT NOT NULL, "purchase" TEXT NOT NULL, "earlier_data" TEXT NOT NULL) ;
CREATE INDEX "steps_by_lane" ON "steps" ("lane", "due_at", "key") WHERE "lane" IS NOT NULL;
CREATE TABLE "dead_letters" ("id" TEXT PRIMARY KEY, "topic" TEXT NOT NULL, "reason" TEXT NOT NULL, "record" TEXT NOT NULL, "parked_at" INTEGER) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" INTEGER PRIMARY KEY AUTOINCREMENT, "created_at" INTEGER, "messages" INTEGER NOT NULL, "payload" TEXT NOT NULL) ;
INSERT INTO schema_migrations VALUES (1);
-- PostgreSQL
CREATE TABLE "steps" ("key" TEXT COLLATE "C" PRIMARY KEY, "step" TEXT COLLATE "C" NOT NULL, "order_id" TEXT COLLATE "C" NOT NULL, "state" TEXT COLLATE "C" NOT NULL, "flow" TEXT COLLATE "C" NOT NULL, "attempt" BIGINT NOT NULL, "provider" TEXT COLLATE "C" NOT NULL, "reference" TEXT COLLATE "C", "checkpoint" TEXT COLLATE "C", "undo_wanted" BIGINT NOT NULL, "round" BIGINT NOT NULL, "lane" TEXT COLLATE "C", "due_at" TIMESTAMPTZ, "leased" BIGINT NOT NULL, "tries" BIGINT NOT NULL, "unknown_since" TIMESTAMPTZ, "traceparent" TEXT COLLATE "C", "journal" TEXT COLLATE "C" NOT NULL, "purchase" TEXT COLLATE "C" NOT NULL, "earlier_data" TEXT COLLATE "C" NOT NULL) ;
CREATE INDEX "steps_by_lane" ON "steps" ("lane", "due_at", "key") WHERE "lane" IS NOT NULL;
CREATE TABLE "dead_letters" ("id" TEXT COLLATE "C" PRIMARY KEY, "topic" TEXT COLLATE "C" NOT NULL, "reason" TEXT COLLATE "C" NOT NULL, "record" TEXT COLLATE "C" NOT NULL, "parked_at" TIMESTAMPTZ) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "created_at" TIMESTAMPTZ, "messages" BIGINT NOT NULL, "payload" TEXT COLLATE "C" NOT NULL) WITH (toast_tuple_target = 8160, vacuum_index_cleanup = on,
	autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500, autovacuum_vacuum_cost_delay = 0,
	toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 500, toast.autovacuum_vacuum_cost_delay = 0);
	ALTER TABLE outbox ALTER payload SET STORAGE EXTERNAL;
INSERT INTO schema_migrations VALUES (1);
-- DuckDB
CREATE TABLE "steps" ("key" VARCHAR PRIMARY KEY, "step" VARCHAR NOT NULL, "order_id" VARCHAR NOT NULL, "state" VARCHAR NOT NULL, "flow" VARCHAR NOT NULL, "attempt" BIGINT NOT NULL, "provider" VARCHAR NOT NULL, "reference" VARCHAR, "checkpoint" VARCHAR, "undo_wanted" BIGINT NOT NULL, "round" BIGINT NOT NULL, "lane" VARCHAR, "due_at" TIMESTAMP, "leased" BIGINT NOT NULL, "tries" BIGINT NOT NULL, "unknown_since" TIMESTAMP, "traceparent" VARCHAR, "journal" VARCHAR NOT NULL, "purchase" VARCHAR NOT NULL, "earlier_data" VARCHAR NOT NULL);
CREATE TABLE "dead_letters" ("id" VARCHAR PRIMARY KEY, "topic" VARCHAR NOT NULL, "reason" VARCHAR NOT NULL, "record" VARCHAR NOT NULL, "parked_at" TIMESTAMP);
CREATE TABLE "outbox" ("id" BIGINT NOT NULL DEFAULT nextval('serial'), "created_at" TIMESTAMP, "messages" BIGINT NOT NULL, "payload" VARCHAR NOT NULL);
INSERT INTO schema_migrations VALUES (1);
