package postgres

import (
	"fmt"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// checkVersion fails a transaction if a newer release has migrated the database. It raises the error on the server,
// so it can travel with the statements that it guards, COMMIT included. The lock makes it wait for a migration
// that is under way, and makes a later migration wait for this transaction.
func checkVersion(known int) statement {
	return statement{sql: fmt.Sprintf(`DO $$ DECLARE applied bigint; BEGIN
		LOCK TABLE schema_migrations IN ROW SHARE MODE;
		SELECT max(version) INTO applied FROM schema_migrations;
		IF applied > %[1]d THEN
			RAISE 'its schema is at version %%, and this one knows up to %[1]d', applied USING ERRCODE = '%[2]s';
		END IF;
	END $$`, known, newerSchema)}
}

// excludeWriters is the migration's side of checkVersion. It waits for the relay first, because a relay may
// itself be waiting for a writer, which the table's lock would hold up.
func excludeWriters(service string) string {
	return advisoryLock(service, relayRole) + "; LOCK TABLE schema_migrations IN EXCLUSIVE MODE"
}

// fenceFirstRelease puts a trigger on each table that the first release knows. It fires only for a connection
// that has that release's application name and lacks sessionSetting, so psql, pg_restore and other programs pass.
// Creating a trigger waits for the table's writers, so none slips past.
func fenceFirstRelease(schema store.Schema) []string {
	statements := []string{fmt.Sprintf("CREATE FUNCTION refuse_first_release() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "+
		"RAISE 'a newer release of ordersaga has migrated this database: stop this instance, and start the newer release in its place' "+
		"USING ERRCODE = '%s'; END $$", newerSchema)}
	isFirstRelease := fmt.Sprintf(
		"current_setting('application_name') IN ('%s', '%s') AND coalesce(current_setting('%s', true), '') = ''",
		applicationName(schema.Service, writerRole), applicationName(schema.Service, relayRole), sessionSetting)
	for _, table := range schema.Tables {
		if table.Migration <= 1 {
			statements = append(statements, fmt.Sprintf("CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON %s "+
				"FOR EACH STATEMENT WHEN (%s) EXECUTE FUNCTION refuse_first_release()", sqlstore.Quote(table.Name), isFirstRelease))
		}
	}
	return statements
}
