package telemetry_test

import (
	"os"
	"strings"
	"testing"

	"ordersaga/internal/app/telemetry"
)

func TestEveryValidSpellingOfTheTracingSettingsIsTaken(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for settings, want := range map[string]string{
		"EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf": "on",
		"EXPORTER_OTLP_PROTOCOL=grpc": "refused",
		"EXPORTER_OTLP_PROTOCOL=http/protobuf EXPORTER_OTLP_TRACES_PROTOCOL=GRPC": "refused",
		"TRACES_EXPORTER=NONE":           "off",
		"TRACES_EXPORTER=OTLP,":          "on",
		"TRACES_EXPORTER=otlp,zipkin":    "refused",
		"RESOURCE_ATTRIBUTES=team=shop,": "on",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:0") // No span is made, so nothing is sent.
			for setting := range strings.FieldsSeq(settings) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv("OTEL_"+name, value)
			}
			tracer, err := telemetry.NewTracer(t.Context())
			got := "on"
			if err != nil {
				got = "refused"
			} else if tracer == nil {
				got = "off"
			}
			if closeErr := tracer.Close(t.Context()); got != want || closeErr != nil {
				t.Errorf("got %s (%v, %v), want %s", got, err, closeErr, want)
			}
		})
	}
}
