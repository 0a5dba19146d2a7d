package postgres

import (
	"fmt"

	"ordersaga/internal/store"
	"ordersaga/internal/store/sqlstore"
)

// sessionSetting holds a connection's service and role. Every release but the first sets it.
const sessionSetting = "ordersaga.session"

// fenceFirstRelease puts a trigger on each table that the first release knows. It fires only for a connection
// that has that release's application name and lacks sessionSetting, so psql, pg_restore and other programs pass.
// Creating a trigger waits for the table's writers, so none slips past.
func fenceFirstRelease(schema store.Schema) []string {
	statements := []string{fmt.Sprintf("CREATE FUNCTION refuse_first_release() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "+
		"RAISE 'a newer release of ordersaga has migrated this database: stop this instance, and start the newer release in its place' "+
		"USING ERRCODE = '%s'; END $$", newerSchema)}
	isFirstRelease := fmt.Sprintf(
		"current_setting('application_name') IN ('%s', '%s') AND coalesce(current_setting('%s', true), '') = ''",
		application(schema.Service, writerRole), application(schema.Service, relayRole), sessionSetting)
	for _, table := range schema.Tables {
		if table.Migration <= 1 {
			statements = append(statements, fmt.Sprintf("CREATE TRIGGER refuse_first_release BEFORE INSERT OR UPDATE OR DELETE ON %s "+
				"FOR EACH STATEMENT WHEN (%s) EXECUTE FUNCTION refuse_first_release()", sqlstore.Quote(table.Name), isFirstRelease))
		}
	}
	return statements
}
