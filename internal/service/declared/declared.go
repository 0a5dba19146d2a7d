// Package declared is the service named "steps", which runs every step that the shop has declared.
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

// Steps has a row for each order and declared step that it reached, or was kept from.
var Steps = step.NewDeclaredTable("steps")

// Schema is the service's database.
var Schema = engine.NewSchema("steps", Steps.Spec)

// Service is the service of declared steps.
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

// callerName stands for a step's endpoint in metrics and traces.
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
		if task := s.named(name).Handle(m); task != nil {
			tasks = append(tasks, task)
		}
	}
	return engine.Together(tasks...)
}

// named also serves a step that this process does not declare: one that has been retired, or that only newer
// instances have so far. Its rows are kept, and any instance that declares it makes their calls.
func (s *Service) named(name message.Step) *step.Remote {
	if known := s.steps[name]; known != nil {
		return known
	}
	absent := s.bind(name, s.engine.AbsentCaller(callerName(name), s.limits))
	absent.Absent = fmt.Sprintf("the server was started without --step %s=URL", name)
	return absent
}
