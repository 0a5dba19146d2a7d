package postgres

import (
	"fmt"
)

// checkVersion fails a transaction if a newer release has migrated the database. It raises the error on the server,
// so it can travel with the statements that it guards, COMMIT included. The lock makes it wait for a migration
// that is under way, and makes a later migration wait for this transaction.
func checkVersion(known int) statement {
	return statement{sql: fmt.Sprintf(`DO $$ DECLARE applied bigint; BEGIN
		LOCK TABLE schema_migrations IN ROW SHARE MODE;
		SELECT max(version) INTO applied FROM schema_migrations;
		IF applied > %[1]d THEN
			RAISE 'its schema is at version %%, and this release knows up to %[1]d', applied USING ERRCODE = '%[2]s';
		END IF;
	END $$`, known, newerSchema)}
}

// excludeWriters is the migration's side of checkVersion. It waits for the relay first, because a relay may
// itself be waiting for a writer, which the table's lock would hold up.
func excludeWriters(service string) string {
	return advisoryLock(service, relayRole) + "; LOCK TABLE schema_migrations IN EXCLUSIVE MODE"
}
