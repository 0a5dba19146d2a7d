package outbound_test

import (
	"context"
	"testing"
	"testing/synctest"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/outbound"
)

func TestAProviderThatHangsIsAskedOnlyTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := 0
		err := outbound.Read(t.Context(), func(ctx context.Context) *call.Outcome {
			attempts++
			<-ctx.Done()
			return &call.Outcome{Status: call.Unknown}
		})
		if err == nil || attempts != 2 {
			t.Errorf("got %v after %d attempts", err, attempts)
		}
	})
}
