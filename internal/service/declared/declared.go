// Package declared is the service named "steps". It runs the shop's own checkout steps, which are declared with --step.
package declared

import (
	"fmt"
	"maps"
	"slices"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
)

// Steps has a row for each order and declared step. The row is a tombstone if the step's undo arrived before its action.
var Steps = step.NewDeclaredTable("steps")

// Schema is the service's database.
var Schema = engine.NewSchema("steps", Steps.Spec)

// Service runs the declared steps.
type Service struct {
	engine *engine.Engine
	limits engine.CallLimits
	steps  map[message.Step]*step.Remote
}

// New binds the service to its engine. Each step's endpoint gets workers of its own.
func New(e *engine.Engine, endpoints map[message.Step]engine.Provider, limits engine.CallLimits) *Service {
	s := &Service{engine: e, limits: limits, steps: map[message.Step]*step.Remote{}}
	for _, name := range slices.Sorted(maps.Keys(endpoints)) {
		s.steps[name] = s.bind(name, e.NewCaller(callerName(name), endpoints[name], limits))
	}
	e.Read(participant.Reads(saga.StepNamed("")), s.handle)
	e.OnErasure(step.Eraser(e, Steps.Table))
	return s
}

// callerName is the name of a step's endpoint in metrics and traces.
func callerName(name message.Step) string { return "step:" + string(name) }

func (s *Service) bind(name message.Step, caller *engine.Caller) *step.Remote {
	return step.NewRemote(s.engine, saga.StepNamed(name), Steps, caller, deployment.HTTP)
}

func (s *Service) handle(m *message.Message) *engine.Task {
	names := m.DeclaredSteps
	if m.Step != "" {
		names = saga.Plan{m.Step}.DeclaredSteps()
	}
	var tasks []*engine.Task
	for _, name := range names {
		if task := s.stepFor(name).Handle(m); task != nil {
			tasks = append(tasks, task)
		}
	}
	return engine.Together(tasks...)
}

// stepFor returns the step with the given name, even if this process does not declare it. Such a step was retired, or is declared only on
// newer instances so far. Its rows are still stored, and any instance that declares the step makes their calls.
func (s *Service) stepFor(name message.Step) *step.Remote {
	if known := s.steps[name]; known != nil {
		return known
	}
	absent := s.bind(name, s.engine.AbsentCaller(callerName(name), s.limits))
	absent.Absent = fmt.Sprintf("the server was started without --step %s=URL", name)
	return absent
}
