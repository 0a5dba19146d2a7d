package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

// sampleServe has a flag of each shape.
type sampleServe struct {
	Services     []string `arg:"" optional:"" name:"service"`
	Config       string
	AdminToken   string
	Currency     string        `default:"USD"`
	Flow         string        `default:"" enum:",choreography,orchestration"`
	OrderTimeout time.Duration `default:"15m"`
	Replicas     int16
	Rate         *float64
	FailureRate  float64 `env:"SAMPLE_FAILURE_RATE"`
	TLS          bool
	LogLevel     slog.Level `help:"debug, info, warn or error."`
	Steps        []string
	Step         []string          `sep:"none" placeholder:"NAME=URL"`
	Plan         []string          `sep:"none" placeholder:"NAME=a,b"`
	StoreFor     []string          `placeholder:"SERVICE=STORE"`
	Extension    map[string]string `mapsep:"," placeholder:"NAME=VALUE"`
}

func (sampleServe) BeforeResolve(parsing *kong.Context) error { return applyConfigFile(parsing) }

// clearVariables keeps the developer's own environment out of a test.
func clearVariables(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); isFlagVariable(name) {
			t.Setenv(name, "") // This restores it afterwards.
			os.Unsetenv(name)
		}
	}
}

func writeConfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shop.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func parseSample(args ...string) (sampleServe, error) {
	var root struct {
		Serve sampleServe `cmd:""`
	}
	_, err := kong.Must(&root, kong.PostBuild(nameVariables)).Parse(append([]string{"serve"}, args...))
	root.Serve.Config = ""
	return root.Serve, err
}

func mustParseSample(t *testing.T, args ...string) sampleServe {
	t.Helper()
	parsed, err := parseSample(args...)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestAFileSetsWhatTheSameFlagsWould(t *testing.T) {
	clearVariables(t)
	const plans = "--plan=digital=payment,licence --plan=gift=licence"
	for file, flags := range map[string]string{
		"# nothing":                       "",
		"\ufeffcurrency = \"GBP\"\r\n":    "--currency=GBP",
		`admin-token = "-007,\\x"`:        `--admin-token=-007,\x`,
		`flow = "orchestration"`:          "--flow=orchestration",
		`order-timeout = "1h30m"`:         "--order-timeout=90m",
		"replicas = -1\ntls = true":       "--replicas=-1 --tls",
		"rate = 0\nfailure-rate = 0.25":   "--rate=0 --failure-rate=0.25",
		`log-level = "debug"`:             "--log-level=debug",
		`steps = ["payment", "licence"]`:  "--steps=payment,licence",
		`steps = "payment,licence"`:       "--steps=payment,licence",
		`step = "a=http://a/?x=1,2"`:      "--step=a=http://a/?x=1,2",
		`step = ["currency=http://a"]`:    "--step=currency=http://a",
		`step.a = "http://a"`:             "--step=a=http://a",
		"[step]\nb = 'u,v'\na = 'x=y'":    "--step=a=x=y --step=b=u,v",
		`store-for = "audit=a,sales=b"`:   "--store-for=audit=a --store-for=sales=b",
		"[store-for]\naudit = 'pg://a,b'": `--store-for=audit=pg://a\,b`,
		`extension = "a=1,b=2"`:           "--extension=a=1,b=2",
		`extension = ["a=1", "b=2"]`:      "--extension=a=1,b=2",
		"[extension]\na = '1'\nb = '2'":   "--extension=a=1,b=2",

		`plan = ["digital=payment,licence", "gift=licence"]`:         plans,
		"[plan]\ndigital = ['payment', 'licence']\ngift = 'licence'": plans,
	} {
		want, got := mustParseSample(t, strings.Fields(flags)...), mustParseSample(t, "--config", writeConfig(t, file))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q differs from %s:\n%s", file, flags, diff)
		}
	}
}

func TestAFlagOverridesAVariableWhichOverridesTheFile(t *testing.T) {
	clearVariables(t)
	t.Setenv("ORDERSAGA_CONFIG", writeConfig(t, `
		admin-token = "file"
		currency = "GBP"
		replicas = 3
		failure-rate = 0.1
		step = ["a=file", "b=file"]`))
	t.Setenv("ORDERSAGA_ADMIN_TOKEN", "variable")
	t.Setenv("ORDERSAGA_CURRENCY", "EUR")
	t.Setenv("SAMPLE_FAILURE_RATE", "0.5")
	want := sampleServe{
		AdminToken: "flag", Step: []string{"a=flag"}, Currency: "EUR", FailureRate: 0.5, Replicas: 3, OrderTimeout: 15 * time.Minute,
	}
	if diff := cmp.Diff(want, mustParseSample(t, "--admin-token=flag", "--step=a=flag")); diff != "" {
		t.Error(diff)
	}
}

func TestAnEmptyDefaultShowsWhetherAChoiceWasMade(t *testing.T) {
	clearVariables(t)
	unset := mustParseSample(t, "--config", writeConfig(t, "tls = true"))
	chosen := mustParseSample(t, "--config", writeConfig(t, `flow = "choreography"`))
	if unset.Flow != "" || chosen.Flow != "choreography" {
		t.Errorf("the flows are %q and %q", unset.Flow, chosen.Flow)
	}
}

func TestAMistakeIsNamedWithItsFileAndNoValue(t *testing.T) {
	clearVariables(t)
	for file, want := range map[string]string{
		`order_timeout = "1m"`:               `unknown key "order_timeout"; did you mean "order-timeout"?`,
		`ORDERSAGA_ADMIN_TOKEN = "SECRET"`:   `did you mean "admin-token"?`,
		`curency = "GBP"`:                    `unknown key "curency"; did you mean "currency"?`,
		`colour = "SECRET"`:                  `unknown key "colour"; the keys are the names of the flags`,
		"[plans]\na = 'b'":                   `did you mean "plan"?`,
		"[kafka]\ntls = true":                `unknown key "kafka"; the file has no sections`,
		`services = ["orders"]`:              `give that on the command line, after "serve"`,
		`config = "other.toml"`:              "one file does not include another",
		"admin-token = 5318008":              "admin-token must be a string in quotes, not an integer",
		`admin-token = ["SECRET"]`:           "admin-token must be a string in quotes, not an array",
		"currency = 2030-01-01":              "not a date or time",
		"order-timeout = 900":                `order-timeout must be a duration in quotes, such as "90s", "15m" or "72h", not an integer`,
		`order-timeout = "SECRET"`:           "order-timeout must be a duration",
		"replicas = 1.5":                     "replicas must be a whole number that fits in 16 bits, not a float",
		"replicas = 5318008":                 "replicas must be a whole number that fits in 16 bits",
		`rate = "SECRET"`:                    "rate must be a number, not a string",
		`tls = "yes"`:                        "tls must be true or false, not a string",
		`flow = "SECRET"`:                    "flow must be one of choreography, orchestration",
		`log-level = "SECRET"`:               "log-level must be a string that the flag takes (debug, info, warn or error)",
		`steps = ["a", 1]`:                   "steps must be a string or an array of strings, not an array that holds an integer",
		"[steps]\na = 'SECRET'":              "steps must be a string or an array of strings, not a table; did you mean [step]?",
		`step = ["a=b", "SECRET"]`:           "step: entry 2 must have the form NAME=URL",
		`extension = "SECRET"`:               "extension: entry 1 must have the form NAME=VALUE",
		"[[step]]\na = 'SECRET'":             `step must be a table or an array of "NAME=URL" strings, not an array that holds a table`,
		"[step.a]\nurl = 'SECRET'":           "step.a must be a string or an array of strings, not a table; each line under [step] is NAME=URL",
		"[step]\n'a=SECRET' = 'b'":           "step: a name in the table contains an equals sign",
		"[step]\nadmin-token = 'SECRET'":     `"admin-token" is a flag, but stands under [step]; move it above the first table`,
		"[plan]\norder_timeout = 5":          `"order_timeout" is a flag, but stands under [plan]`,
		"\nadmin-token = SECRET":             "line 2, column 15: not valid TOML: a value without quotes must be a number",
		`admin-token = "\SECRET"`:            "not valid TOML: invalid escape character",
		"order-timeout = 15m":                "text and durations need quotes",
		"admin-token = 5318008e999":          "line 1",
		"tls = true\nadmin-token = \"SECRET": "line 2",
		"tls = true\ntls = false":            "line 2, column 1: not valid TOML: key tls is already defined",

		strings.Repeat("#", maxConfigBytes+1): "larger than the limit of 1 MiB",
	} {
		path := writeConfig(t, file)
		_, err := parseSample("--config", path, "--order-timeout=1m")
		if err == nil {
			t.Errorf("%.60q was accepted", file)
			continue
		}
		cause, namesFile := strings.CutPrefix(err.Error(), path+": ")
		leaks := strings.Contains(cause, "SECRET") || strings.Contains(cause, "'S'") || strings.Contains(cause, "5318008")
		if !namesFile || leaks || !strings.Contains(cause, want) {
			t.Errorf("%.60q gave %q, want %q", file, err, want)
		}
	}
}

func TestServeReportsEveryMistakeOfItsFileAndExitsWith2(t *testing.T) {
	clearVariables(t)
	folder := t.TempDir()
	missing, wrong := filepath.Join(folder, "missing.toml"), writeConfig(t, "listen = 6080\nworker_pool_size = 8")
	for path, want := range map[string][]string{
		missing: {"--config: open " + missing},
		folder:  {"--config: read " + folder},
		wrong:   {wrong + ": listen must be a string", wrong + `: unknown key "worker_pool_size"; did you mean "worker-pool-size"?`},
	} {
		var output strings.Builder
		args := []string{"serve", "--config", path, "--listen=127.0.0.1:0", "--store=memory"}
		code := Run(t.Context(), args, Streams{Out: &output, Err: &output})
		for _, line := range want {
			if code != 2 || !strings.Contains(output.String(), "ordersaga: "+line) {
				t.Errorf("exit %d with %q, want %q", code, &output, line)
			}
		}
	}
}

func TestEveryFlagOfServeCanComeFromTheFile(t *testing.T) {
	clearVariables(t)
	var root grammar
	parser := kong.Must(&root, kong.PostBuild(nameVariables))
	defaults, err := parser.Parse([]string{"serve"})
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range defaults.Selected().Flags {
		if flag.Name == configFlag {
			continue
		}
		// One of these is a valid value, other than the default, for each type of flag.
		candidates := []string{`"a=b"`, `"7s"`, `"debug"`, "7", "true"}
		for _, choice := range flag.EnumSlice() {
			if choice != flag.Default {
				candidates = append(candidates, `"`+choice+`"`)
			}
		}
		var fromFile, fromFlag serveCommand
		for _, value := range candidates {
			if _, err = parser.Parse([]string{"serve", "--config", writeConfig(t, flag.Name+" = "+value)}); err == nil {
				fromFile = root.Serve
				_, err = parser.Parse([]string{"serve", "--" + flag.Name + "=" + strings.Trim(value, `"`)})
				fromFlag = root.Serve
				break
			}
		}
		fromFile.ConfigFile = ""
		if diff := cmp.Diff(fromFlag, fromFile); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", flag.Name, err, diff)
		}
	}
}
