package importer

import "fmt"

// Kind says what became of the order or product that a Notice is about.
type Kind string

// The kinds of notice. Only Refused is a fault of the file.
const (
	Refused Kind = "refused"
	Skipped Kind = "skipped"
	// Warning leaves its subject in the import.
	Warning Kind = "warning"
)

// Notice tells the user about one place in a file.
type Notice struct {
	Kind Kind
	Line int
	// Subject is such as `order "536365"`. A warning has none.
	Subject string
	Cause   string
}

func (n Notice) String() string {
	if n.Kind == Warning {
		return fmt.Sprintf("line %d: warning: %s", n.Line, n.Cause)
	}
	return fmt.Sprintf("line %d: %s %s: %s", n.Line, n.Subject, n.Kind, n.Cause)
}
