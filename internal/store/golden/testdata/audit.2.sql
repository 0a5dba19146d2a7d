-- SQLite
ALTER TABLE "audit_events" ADD COLUMN "step" TEXT;
ALTER TABLE "audit_events" ADD COLUMN "part" TEXT;
ALTER TABLE "audit_events" ADD COLUMN "actor" TEXT;
CREATE TABLE "sign_ins" ("key" TEXT PRIMARY KEY, "actor" TEXT NOT NULL, "expires_at" INTEGER) WITHOUT ROWID;
CREATE INDEX "sign_ins_by_expires_at" ON "sign_ins" ("expires_at", "key") WHERE "expires_at" IS NOT NULL;
CREATE TABLE "erasures" ("order_id" TEXT PRIMARY KEY, "erased_at" INTEGER) WITHOUT ROWID;
ALTER TABLE "dead_letters" ADD COLUMN "record_key" TEXT;
ALTER TABLE "dead_letters" ADD COLUMN "clearance" TEXT;
CREATE TABLE "deployment" ("service" TEXT PRIMARY KEY, "id" TEXT NOT NULL, "mark" TEXT, "new" INTEGER NOT NULL, "provider" TEXT, "bus" TEXT, "peers" TEXT NOT NULL, "fraud_rules" TEXT NOT NULL, "steps" TEXT NOT NULL, "restoring" INTEGER NOT NULL, "restored_at" INTEGER, "joined_at" INTEGER, "needs_compaction" INTEGER NOT NULL) ;
CREATE TABLE "outbox_positions" ("reader" TEXT PRIMARY KEY, "id" INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO schema_migrations VALUES (2);
-- PostgreSQL
ALTER TABLE "audit_events" ADD COLUMN "step" TEXT COLLATE "C";
ALTER TABLE "audit_events" ADD COLUMN "part" TEXT COLLATE "C";
ALTER TABLE "audit_events" ADD COLUMN "actor" TEXT COLLATE "C";
CREATE TABLE "sign_ins" ("key" TEXT COLLATE "C" PRIMARY KEY, "actor" TEXT COLLATE "C" NOT NULL, "expires_at" TIMESTAMPTZ) ;
CREATE INDEX "sign_ins_by_expires_at" ON "sign_ins" ("expires_at", "key") WHERE "expires_at" IS NOT NULL;
CREATE TABLE "erasures" ("order_id" TEXT COLLATE "C" PRIMARY KEY, "erased_at" TIMESTAMPTZ) ;
ALTER TABLE "dead_letters" ADD COLUMN "record_key" TEXT COLLATE "C";
ALTER TABLE "dead_letters" ADD COLUMN "clearance" TEXT COLLATE "C";
CREATE TABLE "deployment" ("service" TEXT COLLATE "C" PRIMARY KEY, "id" TEXT COLLATE "C" NOT NULL, "mark" TEXT COLLATE "C", "new" BIGINT NOT NULL, "provider" TEXT COLLATE "C", "bus" TEXT COLLATE "C", "peers" TEXT COLLATE "C" NOT NULL, "fraud_rules" TEXT COLLATE "C" NOT NULL, "steps" TEXT COLLATE "C" NOT NULL, "restoring" BIGINT NOT NULL, "restored_at" TIMESTAMPTZ, "joined_at" TIMESTAMPTZ, "needs_compaction" BIGINT NOT NULL) ;
CREATE TABLE "outbox_positions" ("reader" TEXT COLLATE "C" PRIMARY KEY, "id" BIGINT NOT NULL) ;
CREATE FUNCTION refuse_first_release() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'a newer release of ordersaga has migrated this database: stop this instance, and start the newer release in its place' USING ERRCODE = 'OS001'; END $$;
CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON "audit_events" FOR EACH STATEMENT WHEN (current_setting('application_name') IN ('ordersaga audit writer', 'ordersaga audit relay') AND coalesce(current_setting('ordersaga.session', true), '') = '') EXECUTE FUNCTION refuse_first_release();
CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON "dead_letters" FOR EACH STATEMENT WHEN (current_setting('application_name') IN ('ordersaga audit writer', 'ordersaga audit relay') AND coalesce(current_setting('ordersaga.session', true), '') = '') EXECUTE FUNCTION refuse_first_release();
CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON "outbox" FOR EACH STATEMENT WHEN (current_setting('application_name') IN ('ordersaga audit writer', 'ordersaga audit relay') AND coalesce(current_setting('ordersaga.session', true), '') = '') EXECUTE FUNCTION refuse_first_release();
INSERT INTO schema_migrations VALUES (2);
-- DuckDB
ALTER TABLE "audit_events" ADD COLUMN "step" VARCHAR;
ALTER TABLE "audit_events" ADD COLUMN "part" VARCHAR;
ALTER TABLE "audit_events" ADD COLUMN "actor" VARCHAR;
CREATE TABLE "sign_ins" ("key" VARCHAR PRIMARY KEY, "actor" VARCHAR NOT NULL, "expires_at" TIMESTAMP);
CREATE TABLE "erasures" ("order_id" VARCHAR PRIMARY KEY, "erased_at" TIMESTAMP);
ALTER TABLE "dead_letters" ADD COLUMN "record_key" VARCHAR;
ALTER TABLE "dead_letters" ADD COLUMN "clearance" VARCHAR;
CREATE TABLE "deployment" ("service" VARCHAR PRIMARY KEY, "id" VARCHAR NOT NULL, "mark" VARCHAR, "new" BIGINT NOT NULL, "provider" VARCHAR, "bus" VARCHAR, "peers" VARCHAR NOT NULL, "fraud_rules" VARCHAR NOT NULL, "steps" VARCHAR NOT NULL, "restoring" BIGINT NOT NULL, "restored_at" TIMESTAMP, "joined_at" TIMESTAMP, "needs_compaction" BIGINT NOT NULL);
CREATE TABLE "outbox_positions" ("reader" VARCHAR PRIMARY KEY, "id" BIGINT NOT NULL);
INSERT INTO schema_migrations VALUES (2);
