package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
)

// defaultStepTimeout outlasts a weekend, so that a step can wait for a person.
const defaultStepTimeout = 72 * time.Hour

// StepConfig is the flags of `serve` that declare steps and plans.
type StepConfig struct {
	Step              []string `group:"Steps" sep:"none" placeholder:"NAME=URL" help:"Declares a step of the shop's own, which gets URL/do and URL/undo. Repeatable."`
	Steps             []string `group:"Steps" default:"inventory,payment,shipping" placeholder:"STEP" help:"The default plan: built-in and declared steps, in order (${default})."`
	Plan              []string `group:"Steps" sep:"none" placeholder:"NAME=STEP,..." help:"A further plan, which an order chooses by its name. Repeatable."`
	StepTimeout       []string `group:"Steps" sep:"none" placeholder:"NAME=DURATION" help:"How long an order may wait at a declared step: 72h unless given, 0 for no limit. Repeatable."`
	StepSigningSecret []string `group:"Steps" sep:"none" placeholder:"NAME=whsec_..." help:"In place of --signing-secret, for one step. Repeatable."`
}

// stepSetup is a StepConfig that has been checked.
type stepSetup struct {
	urls, secrets map[message.Step]string
	timeouts      map[message.Step]time.Duration
	// plans has the default plan under the empty name.
	plans map[string]saga.Plan
}

func (s *stepSetup) names() []message.Step { return slices.Sorted(maps.Keys(s.urls)) }

// These find where one setting ends and the next begins, in a value or variable that holds several.
var (
	nextSetting = regexp.MustCompile(`[\s,]+([A-Za-z0-9-]+=)`)
	// A URL may itself hold a comma and an equals sign, so there a comma counts only before another URL.
	nextURLSetting = regexp.MustCompile(`\s+([\w-]+=)|[\s,]+([\w-]+=https?://)`)
)

// parseSettings reads the values of a flag of the form NAME=VALUE. No error repeats a value, which may hold a secret.
func parseSettings[Name ~string](flag, form string, next *regexp.Regexp, values []string) (map[Name]string, error) {
	settings := map[Name]string{}
	for _, value := range values {
		for setting := range strings.SplitSeq(next.ReplaceAllString(strings.TrimSpace(value), "\x00$1$2"), "\x00") {
			text, value, hasEquals := strings.Cut(setting, "=")
			name, value := Name(strings.TrimSpace(text)), strings.TrimSpace(value)
			switch {
			case !hasEquals || strings.ContainsAny(text, ":/") || strings.HasPrefix(text, "whsec_"):
				return nil, fmt.Errorf("%s must be %s", flag, form)
			case !saga.ValidName(name):
				return nil, fmt.Errorf("%s: the name %q must be 1 to %d lower-case letters, digits and dashes",
					flag, name, saga.MaxNameBytes)
			case value == "":
				return nil, fmt.Errorf("%s %s has no value; it must be %s", flag, name, form)
			case settings[name] != "":
				return nil, fmt.Errorf("%s is given twice for %s", flag, name)
			}
			settings[name] = value
		}
	}
	return settings, nil
}

func (p *setup) chooseSteps() (err error) {
	const form = "NAME=URL, such as licence=http://127.0.0.1:7071"
	if p.steps.urls, err = parseSettings[message.Step]("--step", form, nextURLSetting, p.Step); err != nil {
		return err
	}
	for _, name := range p.steps.names() {
		if !saga.StepNamed(name).Declared() {
			return fmt.Errorf("--step %s: that is a built-in step, so choose another name", name)
		}
		if base, err := url.Parse(p.steps.urls[name]); err == nil && strings.HasSuffix(base.Path, "/do") {
			return fmt.Errorf("--step %s: leave /do out of the URL, since ordersaga adds /do and /undo to it", name)
		}
	}
	var secretsErr error
	p.steps.secrets, secretsErr = p.perStep("--step-signing-secret", "NAME=whsec_...", p.StepSigningSecret)
	if err := errors.Join(secretsErr, p.chooseStepTimeouts(), p.choosePlans()); err != nil {
		return err
	}
	return p.chooseFlow()
}

// perStep reads a flag whose names are declared steps.
func (p *setup) perStep(flag, form string, values []string) (map[message.Step]string, error) {
	settings, err := parseSettings[message.Step](flag, form, nextSetting, values)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if p.steps.urls[name] == "" {
			return nil, fmt.Errorf("%s names %s, which is not declared with --step", flag, name)
		}
	}
	return settings, err
}

func (p *setup) chooseStepTimeouts() error {
	given, err := p.perStep("--step-timeout", "NAME=DURATION, such as approval=72h", p.StepTimeout)
	p.steps.timeouts = map[message.Step]time.Duration{}
	for _, name := range p.steps.names() {
		switch timeout, malformed := time.ParseDuration(cmp.Or(given[name], defaultStepTimeout.String())); {
		case malformed != nil || timeout < 0:
			return fmt.Errorf("--step-timeout of %s must be a duration such as 30m or 72h (the largest unit is h), not %q",
				name, given[name])
		case timeout > 0:
			p.steps.timeouts[name] = timeout
		}
	}
	return err
}

func (p *setup) choosePlans() error {
	lists, err := parseSettings[string]("--plan", "NAME=STEP,STEP, such as digital=payment,licence", nextSetting, p.Plan)
	if err != nil {
		return err
	}
	lists[""], p.steps.plans = strings.Join(p.Steps, ","), map[string]saga.Plan{}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		var plan saga.Plan
		for _, step := range strings.Fields(strings.ReplaceAll(lists[name], ",", " ")) {
			plan = append(plan, message.Step(step))
		}
		p.steps.plans[name] = plan
		if err := plan.Check(p.steps.names()); err != nil && name == "" {
			problems = append(problems, fmt.Errorf("--steps %s cannot be used: %w", lists[name], err))
		} else if err != nil {
			problems = append(problems, fmt.Errorf("--plan %s cannot be used: %w", name, err))
		}
	}
	return errors.Join(problems...)
}

func (p *setup) chooseFlow() error {
	var needsOrchestration string
	switch {
	case len(p.Step) > 0:
		needsOrchestration = "--step"
	case len(p.Plan) > 0:
		needsOrchestration = "--plan"
	case !slices.Equal(p.steps.plans[""], saga.ReserveFirst()):
		needsOrchestration = "--steps " + strings.Join(p.Steps, ",")
	}
	switch {
	case p.Flow == "" && needsOrchestration != "":
		p.Flow = message.Orchestration
	case p.Flow == "":
		p.Flow = message.Choreography
	case p.Flow == message.Choreography && needsOrchestration != "":
		return fmt.Errorf("%s needs --flow orchestration, so leave --flow choreography out", needsOrchestration)
	case p.Flow != message.Choreography && p.Flow != message.Orchestration:
		return fmt.Errorf("--flow must be choreography or orchestration, not %q", p.Flow)
	}
	return nil
}

func (a *App) stepEndpoints() (map[message.Step]engine.Provider, error) {
	endpoints, steps := map[message.Step]engine.Provider{}, &a.setup.steps
	for _, name := range steps.names() {
		endpoint, err := newHTTPProvider("--step "+string(name), a.endpoint(steps.urls[name], steps.secrets[name]))
		if err != nil {
			return nil, err
		}
		endpoints[name] = cmp.Or(a.setup.Overrides.Steps, endpoint)
		if !slices.ContainsFunc(slices.Collect(maps.Values(steps.plans)), func(plan saga.Plan) bool {
			return slices.Contains(plan, name)
		}) {
			a.log.Warn("this step is in no plan, so new orders will not reach it; add it to --steps or a --plan", "step", name)
		}
	}
	return endpoints, nil
}

// checkRetiredSteps refuses to start without a step that an open order still needs.
func (a *App) checkRetiredSteps(ctx context.Context) error {
	db := a.database(saga.OrderService)
	if db == nil || !db.runs {
		return nil
	}
	retired := slices.DeleteFunc(slices.Clone(db.found.Steps), func(step message.Step) bool { return a.setup.steps.urls[step] != "" })
	if len(retired) == 0 {
		return nil
	}
	id, step, err := a.Services.Orders.FindOpenNeeding(ctx, retired)
	if id == "" {
		return err
	}
	return fmt.Errorf("the open order %s needs the step %s, which is no longer declared; give --step %[2]s=URL again, "+
		"and leave it out of the plans until its orders have finished", id, step)
}
