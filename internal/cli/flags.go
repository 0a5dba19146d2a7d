package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// BeforeResolve is a hook that kong calls once it has read the command line. It refuses a flag that takes one value and is given
// twice, where kong would keep the last value without a word. The error does not quote the values, which may be secrets.
func (grammar) BeforeResolve(parsing *kong.Context) error {
	given := map[*kong.Flag]bool{}
	for _, element := range parsing.Path {
		flag := element.Flag
		if flag == nil || flag.IsCumulative() {
			continue
		}
		if given[flag] {
			return fmt.Errorf("--%s is given twice, and takes only one value", flag.Name)
		}
		given[flag] = true
	}
	return nil
}
