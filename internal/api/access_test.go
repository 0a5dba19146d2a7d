package api

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"ordersaga/internal/api/staff"
	"ordersaga/internal/service"
)

func TestARouteThatTheTableLacksIsClosedEvenToAnAdmin(t *testing.T) {
	for _, adminToken := range []string{"", "secret"} {
		roster, err := staff.NewRoster("", adminToken, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		server := New(Config{Services: new(service.Set), Roster: roster})
		server.Mount("GET /forgotten", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		for path, want := range map[string]int{"/forgotten": http.StatusForbidden, "/setup": http.StatusOK} {
			request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://127.0.0.1"+path, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer secret")
			if server.ServeHTTP(answer, request); answer.Code != want {
				t.Errorf("%s answers %d, not %d", path, answer.Code, want)
			}
		}
	}
}
