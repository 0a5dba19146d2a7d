package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// findFlag returns the command's flag of that name, or nil.
func findFlag(command *kong.Node, name string) *kong.Flag {
	if i := slices.IndexFunc(command.Flags, func(flag *kong.Flag) bool { return flag.Name == name }); i >= 0 {
		return command.Flags[i]
	}
	return nil
}

// flagForKey returns the flag that a top-level key of the configuration file sets, or says what may have been meant.
func flagForKey(command *kong.Node, key string, setting any) (*kong.Flag, error) {
	if key == configFlag {
		return nil, fmt.Errorf("%s cannot be set here: one file does not include another", key)
	}
	if flag := findFlag(command, key); flag != nil {
		return flag, nil
	}
	_, isTable := setting.(map[string]any)
	isArgument := slices.ContainsFunc(command.Positional, func(argument *kong.Positional) bool {
		return argument.Name == strings.TrimSuffix(key, "s")
	})
	nearest := nearestFlag(command, key)
	hint := "the keys are the names of the flags"
	switch {
	case isArgument:
		hint = fmt.Sprintf("give that on the command line, after %q", command.Name)
	case isTable && (nearest == nil || !takesPairs(nearest)):
		hint = "the file has no sections, so write each flag's full name above the first table"
	case nearest != nil:
		hint = fmt.Sprintf("did you mean %q?", nearest.Name)
	}
	return nil, fmt.Errorf("unknown key %.60q; %s", key, hint)
}

// asFlagName undoes the spellings that a flag has elsewhere, such as ORDERSAGA_ORDER_TIMEOUT and --order-timeout.
func asFlagName(key string) string {
	name := strings.ToLower(strings.TrimPrefix(key, variablePrefix))
	return strings.TrimLeft(strings.ReplaceAll(name, "_", "-"), "-")
}

// nearestFlag returns the flag whose name is most like the key, or nil if even that needs over a third of its letters changed.
func nearestFlag(command *kong.Node, key string) (nearest *kong.Flag) {
	name := asFlagName(key)
	fewestEdits := len(name) + 1
	for _, flag := range command.Flags {
		tolerance := max(2, len(flag.Name)/3)
		if len(name) > len(flag.Name)+tolerance {
			continue
		}
		if edits := editDistance(name, flag.Name); edits <= tolerance && edits < fewestEdits {
			nearest, fewestEdits = flag, edits
		}
	}
	return nearest
}

// editDistance is the Levenshtein distance, in bytes.
func editDistance(a, b string) int {
	previous, current := make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current[0] = i + 1
		for j := range len(b) {
			substitution := previous[j]
			if a[i] != b[j] {
				substitution++
			}
			current[j+1] = min(substitution, previous[j+1]+1, current[j]+1)
		}
		previous, current = current, previous
	}
	return previous[len(b)]
}
