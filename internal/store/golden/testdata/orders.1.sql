-- SQLite
CREATE TABLE "idempotency_keys" ("key" TEXT PRIMARY KEY, "order_id" TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE "orders" ("order_id" TEXT PRIMARY KEY, "status" TEXT NOT NULL, "reason" TEXT, "customer_id" TEXT NOT NULL, "reference" TEXT, "currency" TEXT NOT NULL, "total_minor" INTEGER NOT NULL CHECK ("total_minor" >= 0), "currency_digits" INTEGER NOT NULL, "flow" TEXT NOT NULL, "placed_at" INTEGER, "finished_at" INTEGER, "timed_from" INTEGER, "overdue" INTEGER NOT NULL, "attempt" INTEGER NOT NULL, "flagged_at" INTEGER, "attention" TEXT, "channel" TEXT, "email" TEXT, "payment_method" TEXT, "payment_customer" TEXT, "shipping_address" TEXT, "progress" TEXT NOT NULL, "journal" TEXT NOT NULL, "items" TEXT NOT NULL) ;
CREATE INDEX "orders_by_placed_at" ON "orders" ("placed_at", "order_id") WHERE "placed_at" IS NOT NULL;
CREATE INDEX "orders_by_status" ON "orders" ("status", "placed_at", "order_id");
CREATE INDEX "orders_by_customer_id" ON "orders" ("customer_id", "placed_at", "order_id");
CREATE INDEX "orders_by_reference" ON "orders" ("reference", "placed_at", "order_id") WHERE "reference" IS NOT NULL;
CREATE INDEX "orders_by_flagged_at" ON "orders" ("flagged_at", "order_id") WHERE "flagged_at" IS NOT NULL;
CREATE TABLE "sagas" ("order_id" TEXT PRIMARY KEY, "state" TEXT NOT NULL, "failure_step" TEXT, "failure_reason" TEXT, "steps" TEXT NOT NULL) ;
CREATE TABLE "order_counts" ("slot" TEXT PRIMARY KEY, "pending_stock" INTEGER NOT NULL, "pending_payment" INTEGER NOT NULL, "paid" INTEGER NOT NULL, "fulfilled" INTEGER NOT NULL, "cancelling" INTEGER NOT NULL, "cancelled" INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE "dead_letters" ("id" TEXT PRIMARY KEY, "topic" TEXT NOT NULL, "reason" TEXT NOT NULL, "record" TEXT NOT NULL, "parked_at" INTEGER) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" INTEGER PRIMARY KEY AUTOINCREMENT, "created_at" INTEGER, "messages" INTEGER NOT NULL, "payload" TEXT NOT NULL) ;
INSERT INTO schema_migrations VALUES (1);
-- PostgreSQL
CREATE TABLE "idempotency_keys" ("key" TEXT COLLATE "C" PRIMARY KEY, "order_id" TEXT COLLATE "C" NOT NULL) ;
CREATE TABLE "orders" ("order_id" TEXT COLLATE "C" PRIMARY KEY, "status" TEXT COLLATE "C" NOT NULL, "reason" TEXT COLLATE "C", "customer_id" TEXT COLLATE "C" NOT NULL, "reference" TEXT COLLATE "C", "currency" TEXT COLLATE "C" NOT NULL, "total_minor" BIGINT NOT NULL CHECK ("total_minor" >= 0), "currency_digits" BIGINT NOT NULL, "flow" TEXT COLLATE "C" NOT NULL, "placed_at" TIMESTAMPTZ, "finished_at" TIMESTAMPTZ, "timed_from" TIMESTAMPTZ, "overdue" BIGINT NOT NULL, "attempt" BIGINT NOT NULL, "flagged_at" TIMESTAMPTZ, "attention" TEXT COLLATE "C", "channel" TEXT COLLATE "C", "email" TEXT COLLATE "C", "payment_method" TEXT COLLATE "C", "payment_customer" TEXT COLLATE "C", "shipping_address" TEXT COLLATE "C", "progress" TEXT COLLATE "C" NOT NULL, "journal" TEXT COLLATE "C" NOT NULL, "items" TEXT COLLATE "C" NOT NULL) ;
CREATE INDEX "orders_by_placed_at" ON "orders" ("placed_at", "order_id") WHERE "placed_at" IS NOT NULL;
CREATE INDEX "orders_by_status" ON "orders" ("status", "placed_at", "order_id");
CREATE INDEX "orders_by_customer_id" ON "orders" ("customer_id", "placed_at", "order_id");
CREATE INDEX "orders_by_reference" ON "orders" ("reference", "placed_at", "order_id") WHERE "reference" IS NOT NULL;
CREATE INDEX "orders_by_flagged_at" ON "orders" ("flagged_at", "order_id") WHERE "flagged_at" IS NOT NULL;
CREATE TABLE "sagas" ("order_id" TEXT COLLATE "C" PRIMARY KEY, "state" TEXT COLLATE "C" NOT NULL, "failure_step" TEXT COLLATE "C", "failure_reason" TEXT COLLATE "C", "steps" TEXT COLLATE "C" NOT NULL) ;
CREATE TABLE "order_counts" ("slot" TEXT COLLATE "C" PRIMARY KEY, "pending_stock" BIGINT NOT NULL, "pending_payment" BIGINT NOT NULL, "paid" BIGINT NOT NULL, "fulfilled" BIGINT NOT NULL, "cancelling" BIGINT NOT NULL, "cancelled" BIGINT NOT NULL) ;
CREATE TABLE "dead_letters" ("id" TEXT COLLATE "C" PRIMARY KEY, "topic" TEXT COLLATE "C" NOT NULL, "reason" TEXT COLLATE "C" NOT NULL, "record" TEXT COLLATE "C" NOT NULL, "parked_at" TIMESTAMPTZ) ;
CREATE INDEX "dead_letters_by_parked_at" ON "dead_letters" ("parked_at", "id") WHERE "parked_at" IS NOT NULL;
CREATE TABLE "outbox" ("id" BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "created_at" TIMESTAMPTZ, "messages" BIGINT NOT NULL, "payload" TEXT COLLATE "C" NOT NULL) WITH (toast_tuple_target = 8160, vacuum_index_cleanup = on,
	autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500, autovacuum_vacuum_cost_delay = 0,
	toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 500, toast.autovacuum_vacuum_cost_delay = 0);
	ALTER TABLE outbox ALTER payload SET STORAGE EXTERNAL;
INSERT INTO schema_migrations VALUES (1);
-- DuckDB
CREATE TABLE "idempotency_keys" ("key" VARCHAR PRIMARY KEY, "order_id" VARCHAR NOT NULL);
CREATE TABLE "orders" ("order_id" VARCHAR PRIMARY KEY, "status" VARCHAR NOT NULL, "reason" VARCHAR, "customer_id" VARCHAR NOT NULL, "reference" VARCHAR, "currency" VARCHAR NOT NULL, "total_minor" BIGINT NOT NULL CHECK ("total_minor" >= 0), "currency_digits" BIGINT NOT NULL, "flow" VARCHAR NOT NULL, "placed_at" TIMESTAMP, "finished_at" TIMESTAMP, "timed_from" TIMESTAMP, "overdue" BIGINT NOT NULL, "attempt" BIGINT NOT NULL, "flagged_at" TIMESTAMP, "attention" VARCHAR, "channel" VARCHAR, "email" VARCHAR, "payment_method" VARCHAR, "payment_customer" VARCHAR, "shipping_address" VARCHAR, "progress" VARCHAR NOT NULL, "journal" VARCHAR NOT NULL, "items" VARCHAR NOT NULL);
CREATE TABLE "sagas" ("order_id" VARCHAR PRIMARY KEY, "state" VARCHAR NOT NULL, "failure_step" VARCHAR, "failure_reason" VARCHAR, "steps" VARCHAR NOT NULL);
CREATE TABLE "order_counts" ("slot" VARCHAR PRIMARY KEY, "pending_stock" BIGINT NOT NULL, "pending_payment" BIGINT NOT NULL, "paid" BIGINT NOT NULL, "fulfilled" BIGINT NOT NULL, "cancelling" BIGINT NOT NULL, "cancelled" BIGINT NOT NULL);
CREATE TABLE "dead_letters" ("id" VARCHAR PRIMARY KEY, "topic" VARCHAR NOT NULL, "reason" VARCHAR NOT NULL, "record" VARCHAR NOT NULL, "parked_at" TIMESTAMP);
CREATE TABLE "outbox" ("id" BIGINT NOT NULL DEFAULT nextval('serial'), "created_at" TIMESTAMP, "messages" BIGINT NOT NULL, "payload" VARCHAR NOT NULL);
INSERT INTO schema_migrations VALUES (1);
