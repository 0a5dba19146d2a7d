-- SQLite
CREATE TABLE "audit_checkouts" ("order_id" TEXT PRIMARY KEY, "first_at" INTEGER, "last_at" INTEGER, "placed_at" INTEGER, "reserved_at" INTEGER, "approved_at" INTEGER, "booked_at" INTEGER, "fulfilled_at" INTEGER) WITHOUT ROWID;
CREATE INDEX "audit_checkouts_by_first_at" ON "audit_checkouts" ("first_at", "order_id") WHERE "first_at" IS NOT NULL;
ALTER TABLE "audit_events" RENAME TO "audit_facts";
ALTER TABLE "audit_facts" ADD COLUMN "step" TEXT;
ALTER TABLE "audit_facts" ADD COLUMN "part" TEXT;
ALTER TABLE "audit_facts" ADD COLUMN "actor" TEXT;
CREATE TABLE "sign_ins" ("key" TEXT PRIMARY KEY, "actor" TEXT NOT NULL, "expires_at" INTEGER) WITHOUT ROWID;
CREATE INDEX "sign_ins_by_expires_at" ON "sign_ins" ("expires_at", "key") WHERE "expires_at" IS NOT NULL;
CREATE TABLE "erasures" ("order_id" TEXT PRIMARY KEY, "erased_at" INTEGER) WITHOUT ROWID;
ALTER TABLE "dead_letters" ADD COLUMN "record_key" TEXT;
ALTER TABLE "dead_letters" ADD COLUMN "clearance" TEXT;
CREATE TABLE "deployment" ("service" TEXT PRIMARY KEY, "id" TEXT NOT NULL, "mark" TEXT, "new" INTEGER NOT NULL, "provider" TEXT, "bus" TEXT, "peers" TEXT NOT NULL, "fraud_rules" TEXT NOT NULL, "steps" TEXT NOT NULL, "restoring" INTEGER NOT NULL, "restored_at" INTEGER, "joined_at" INTEGER, "needs_compaction" INTEGER NOT NULL) ;
CREATE TABLE "outbox_positions" ("reader" TEXT PRIMARY KEY, "id" INTEGER NOT NULL) WITHOUT ROWID;
CREATE VIEW "audit_events" AS SELECT "key", order_id, "type", seq, service, "level", "time", reason, detail, step, part, actor FROM audit_facts
UNION ALL SELECT order_id || '	01	OrderPlaced', order_id, 'OrderPlaced', 1, 'orders', 0, placed_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE placed_at IS NOT NULL
UNION ALL SELECT order_id || '	01	StockReserved', order_id, 'StockReserved', 1, 'inventory', 0, reserved_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE reserved_at IS NOT NULL
UNION ALL SELECT order_id || '	01	PaymentApproved', order_id, 'PaymentApproved', 1, 'payment', 0, approved_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE approved_at IS NOT NULL
UNION ALL SELECT order_id || '	01	ShipmentBooked', order_id, 'ShipmentBooked', 1, 'shipping', 0, booked_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE booked_at IS NOT NULL
UNION ALL SELECT order_id || '	02	OrderFulfilled', order_id, 'OrderFulfilled', 2, 'orders', 0, fulfilled_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE fulfilled_at IS NOT NULL;
INSERT INTO schema_migrations VALUES (2);
-- PostgreSQL
CREATE TABLE "audit_checkouts" ("order_id" TEXT COLLATE "C" PRIMARY KEY, "first_at" TIMESTAMPTZ, "last_at" TIMESTAMPTZ, "placed_at" TIMESTAMPTZ, "reserved_at" TIMESTAMPTZ, "approved_at" TIMESTAMPTZ, "booked_at" TIMESTAMPTZ, "fulfilled_at" TIMESTAMPTZ) ;
CREATE INDEX "audit_checkouts_by_first_at" ON "audit_checkouts" ("first_at", "order_id") WHERE "first_at" IS NOT NULL;
ALTER TABLE "audit_events" RENAME TO "audit_facts";
ALTER TABLE "audit_facts" ADD COLUMN "step" TEXT COLLATE "C";
ALTER TABLE "audit_facts" ADD COLUMN "part" TEXT COLLATE "C";
ALTER TABLE "audit_facts" ADD COLUMN "actor" TEXT COLLATE "C";
CREATE TABLE "sign_ins" ("key" TEXT COLLATE "C" PRIMARY KEY, "actor" TEXT COLLATE "C" NOT NULL, "expires_at" TIMESTAMPTZ) ;
CREATE INDEX "sign_ins_by_expires_at" ON "sign_ins" ("expires_at", "key") WHERE "expires_at" IS NOT NULL;
CREATE TABLE "erasures" ("order_id" TEXT COLLATE "C" PRIMARY KEY, "erased_at" TIMESTAMPTZ) ;
ALTER TABLE "dead_letters" ADD COLUMN "record_key" TEXT COLLATE "C";
ALTER TABLE "dead_letters" ADD COLUMN "clearance" TEXT COLLATE "C";
CREATE TABLE "deployment" ("service" TEXT COLLATE "C" PRIMARY KEY, "id" TEXT COLLATE "C" NOT NULL, "mark" TEXT COLLATE "C", "new" BIGINT NOT NULL, "provider" TEXT COLLATE "C", "bus" TEXT COLLATE "C", "peers" TEXT COLLATE "C" NOT NULL, "fraud_rules" TEXT COLLATE "C" NOT NULL, "steps" TEXT COLLATE "C" NOT NULL, "restoring" BIGINT NOT NULL, "restored_at" TIMESTAMPTZ, "joined_at" TIMESTAMPTZ, "needs_compaction" BIGINT NOT NULL) ;
CREATE TABLE "outbox_positions" ("reader" TEXT COLLATE "C" PRIMARY KEY, "id" BIGINT NOT NULL) ;
CREATE VIEW "audit_events" AS SELECT "key", order_id, "type", seq, service, "level", "time", reason, detail, step, part, actor FROM audit_facts
UNION ALL SELECT order_id || '	01	OrderPlaced', order_id, 'OrderPlaced', 1, 'orders', 0, placed_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE placed_at IS NOT NULL
UNION ALL SELECT order_id || '	01	StockReserved', order_id, 'StockReserved', 1, 'inventory', 0, reserved_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE reserved_at IS NOT NULL
UNION ALL SELECT order_id || '	01	PaymentApproved', order_id, 'PaymentApproved', 1, 'payment', 0, approved_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE approved_at IS NOT NULL
UNION ALL SELECT order_id || '	01	ShipmentBooked', order_id, 'ShipmentBooked', 1, 'shipping', 0, booked_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE booked_at IS NOT NULL
UNION ALL SELECT order_id || '	02	OrderFulfilled', order_id, 'OrderFulfilled', 2, 'orders', 0, fulfilled_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE fulfilled_at IS NOT NULL;
CREATE FUNCTION refuse_first_release() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'a newer release of ordersaga has migrated this database: stop this instance, and start the newer release in its place' USING ERRCODE = 'OS001'; END $$;
CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON "audit_facts" FOR EACH STATEMENT WHEN (current_setting('application_name') IN ('ordersaga audit writer', 'ordersaga audit relay') AND coalesce(current_setting('ordersaga.session', true), '') = '') EXECUTE FUNCTION refuse_first_release();
CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON "dead_letters" FOR EACH STATEMENT WHEN (current_setting('application_name') IN ('ordersaga audit writer', 'ordersaga audit relay') AND coalesce(current_setting('ordersaga.session', true), '') = '') EXECUTE FUNCTION refuse_first_release();
CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON "outbox" FOR EACH STATEMENT WHEN (current_setting('application_name') IN ('ordersaga audit writer', 'ordersaga audit relay') AND coalesce(current_setting('ordersaga.session', true), '') = '') EXECUTE FUNCTION refuse_first_release();
INSERT INTO schema_migrations VALUES (2);
-- DuckDB
CREATE TABLE "audit_checkouts" ("order_id" VARCHAR PRIMARY KEY, "first_at" TIMESTAMP, "last_at" TIMESTAMP, "placed_at" TIMESTAMP, "reserved_at" TIMESTAMP, "approved_at" TIMESTAMP, "booked_at" TIMESTAMP, "fulfilled_at" TIMESTAMP);
ALTER TABLE "audit_events" RENAME TO "audit_facts";
ALTER TABLE "audit_facts" ADD COLUMN "step" VARCHAR;
ALTER TABLE "audit_facts" ADD COLUMN "part" VARCHAR;
ALTER TABLE "audit_facts" ADD COLUMN "actor" VARCHAR;
CREATE TABLE "sign_ins" ("key" VARCHAR PRIMARY KEY, "actor" VARCHAR NOT NULL, "expires_at" TIMESTAMP);
CREATE TABLE "erasures" ("order_id" VARCHAR PRIMARY KEY, "erased_at" TIMESTAMP);
ALTER TABLE "dead_letters" ADD COLUMN "record_key" VARCHAR;
ALTER TABLE "dead_letters" ADD COLUMN "clearance" VARCHAR;
CREATE TABLE "deployment" ("service" VARCHAR PRIMARY KEY, "id" VARCHAR NOT NULL, "mark" VARCHAR, "new" BIGINT NOT NULL, "provider" VARCHAR, "bus" VARCHAR, "peers" VARCHAR NOT NULL, "fraud_rules" VARCHAR NOT NULL, "steps" VARCHAR NOT NULL, "restoring" BIGINT NOT NULL, "restored_at" TIMESTAMP, "joined_at" TIMESTAMP, "needs_compaction" BIGINT NOT NULL);
CREATE TABLE "outbox_positions" ("reader" VARCHAR PRIMARY KEY, "id" BIGINT NOT NULL);
CREATE VIEW "audit_events" AS SELECT "key", order_id, "type", seq, service, "level", "time", reason, detail, step, part, actor FROM audit_facts
UNION ALL SELECT order_id || '	01	OrderPlaced', order_id, 'OrderPlaced', 1, 'orders', 0, placed_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE placed_at IS NOT NULL
UNION ALL SELECT order_id || '	01	StockReserved', order_id, 'StockReserved', 1, 'inventory', 0, reserved_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE reserved_at IS NOT NULL
UNION ALL SELECT order_id || '	01	PaymentApproved', order_id, 'PaymentApproved', 1, 'payment', 0, approved_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE approved_at IS NOT NULL
UNION ALL SELECT order_id || '	01	ShipmentBooked', order_id, 'ShipmentBooked', 1, 'shipping', 0, booked_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE booked_at IS NOT NULL
UNION ALL SELECT order_id || '	02	OrderFulfilled', order_id, 'OrderFulfilled', 2, 'orders', 0, fulfilled_at, NULL, NULL, NULL, NULL, NULL FROM audit_checkouts WHERE fulfilled_at IS NOT NULL;
INSERT INTO schema_migrations VALUES (2);
