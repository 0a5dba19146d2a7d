package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
)

const (
	configFlag = "config"
	// maxConfigBytes is far above any real configuration. It stops a wrong path, such as a database's, from being read whole.
	maxConfigBytes = 1 << 20
)

// applyConfigFile lets the file that --config names supply the flags that neither the command line nor a variable has set.
// It must run in the command's BeforeResolve hook.
//
// No error quotes a value from the file, because many may be secrets: tokens, keys, and URLs with passwords.
func applyConfigFile(parsing *kong.Context) error {
	command := parsing.Selected()
	path, _ := parsing.FlagValue(findFlag(command, configFlag)).(string)
	if path == "" {
		return nil
	}
	settings, err := readTOML(path)
	if err != nil {
		return err
	}
	// Overridden keys are checked too, so that a mistake does not lie hidden until the override is removed.
	values := map[*kong.Flag]any{}
	var mistakes []error
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		flag, err := flagForKey(command, key, settings[key])
		if err == nil {
			values[flag], err = flagValue(command, flag, settings[key])
		}
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s: %w", path, err))
		}
	}
	parsing.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if setByVariable(flag) {
			return nil, nil // Left to itself, kong would let the file override the variable.
		}
		return values[flag], nil
	}))
	return errors.Join(mistakes...)
}

func setByVariable(flag *kong.Flag) bool {
	return slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" })
}

func readTOML(path string) (settings map[string]any, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	if len(text) > maxConfigBytes {
		return nil, fmt.Errorf("%s: the file is larger than the limit of 1 MiB", path)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff")) // Some editors begin a file with a byte order mark.
	if err := toml.Unmarshal(text, &settings); err != nil {
		return nil, fmt.Errorf("%s: %s", path, describeSyntaxError(err, string(text)))
	}
	return settings, nil
}

var (
	// quotedInput matches the parts of the TOML parser's messages that repeat a character or a number from the file.
	quotedInput = regexp.MustCompile(` (but got )?U\+[0-9A-F]+( '.')?|: strconv\..*`)
	// unquotedValue matches a line whose value is not a string, an array or a table.
	unquotedValue = regexp.MustCompile(`^[^=]*=\s*[^\s"'\[{]`)
)

func describeSyntaxError(err error, text string) string {
	cause := "not valid TOML: " + quotedInput.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return cause
	}
	line, column := located.Position()
	repeatedKey := strings.Contains(cause, " already ")
	if !repeatedKey && unquotedValue.MatchString(strings.Split(text, "\n")[line-1]) {
		// The parser guesses a type from the first letter, and would say that it expected "true" or "nan".
		cause = "not valid TOML: a value without quotes must be a number, true or false; text and durations need quotes"
	}
	return fmt.Sprintf("line %d, column %d: %s", line, column, cause)
}
