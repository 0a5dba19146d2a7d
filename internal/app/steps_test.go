package app

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestStepFlagsGivePlansOrAreRefusedByName(t *testing.T) {
	const a = "--step|a=http://127.0.0.1:1/x?k=v,w|"
	for flags, want := range map[string]string{
		"--steps|inventory,payment,shipping":                      "choreography map[:[inventory payment shipping]] map[]",
		"--steps|payment, inventory":                              "orchestration map[:[payment inventory]] map[]",
		a + "--steps|a":                                           "map[:[a]] map[a:72h0m0s]",
		"--step|a=http://h/a,b=https://h/b|--steps|b,a":           "map[:[b a]]",
		a + "--plan|p=payment,a,q=a":                              "p:[payment a] q:[a]]",
		a + "--step|b=http://h/?k=v,a=1|--step-timeout|a=1h,b=2h": "map[a:1h0m0s b:2h0m0s]",
		a + "--step-signing-secret|a=whsec_b2xk, whsec_bmV3MQ==":  "orchestration",
		a + "--plan|p=":                                           "--plan p has no value",
		"--step|a=http://127.0.0.1:1/a/do":                        "--step a: leave /do out of the URL",
		a + "--flow|choreography":                                 "--step needs --flow orchestration",
		a + a + "--steps|a":                                       "--step is given twice for a",
		a + "--steps|a,a":                                         `--steps a,a cannot be used: it has the step "a" twice`,
		a + "--plan|p=shipping,a,payment":                         "--plan p cannot be used: it has shipping before payment",
		a + "--plan|p=b":                                          `--plan p cannot be used: the step "b" is neither built in`,
		a + "--plan|p=,":                                          "--plan p cannot be used: it has no steps",
		a + "--step-timeout|a=3d":                                 "the largest unit is h",
		a + "--step-timeout|payment=1h":                           "--step-timeout names payment, which is not declared",
		a + "--step-signing-secret|whsec_c2VjcmV0==":              "--step-signing-secret must be NAME=whsec_...",
		"--step|http://127.0.0.1:1/?k=v":                          "--step must be NAME=URL",
		"--step|Licence=http://127.0.0.1":                         `the name "Licence" must be`,
		"--step|payment=http://127.0.0.1":                         "that is a built-in step",
		"--flow|orchestrated":                                     "--flow must be choreography or orchestration",
		a + "orders|inventory|payment|shipping|notification|fraud|audit|sales": "or steps would miss them",

		a + "--plan|p=payment, a q=a|--step-timeout|a=1h": "orchestration map[:[inventory payment shipping] p:[payment a] q:[a]] map[a:1h0m0s]",
	} {
		config, err := ParseFlags(strings.Split(flags, "|")...)
		if err != nil {
			t.Fatal(err)
		}
		p, err := newSetup(config, slog.Default())
		got := fmt.Sprint(p.Flow, " ", p.steps.plans, p.steps.timeouts)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}
