package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/validate"
)

// conflict refuses a form that is well filled in, but does not fit how things stand.
type conflict string

func (c conflict) Error() string { return string(c) }

// labels are what forms call the fields that the services name, beside those that an action after checkout declares.
var labels = map[string]string{
	"note": "the note", "reason": "the note", "reference": "the reference", "sku": "the SKU", "name": "the name", "onHand": "the count",
}

// explain puts an error into a shop's words.
func (c *console) explain(r *request, err error) (status int, why string) {
	status, why = c.server.Explain(r.Context(), err)
	if errors.Is(err, order.ErrLeftOut) {
		status, why = http.StatusConflict, err.Error()+". Open the order to decide"
	}
	if refusal, is := errors.AsType[conflict](err); is {
		return http.StatusConflict, sentence(string(refusal))
	}
	if faults, is := errors.AsType[validate.Faults](err); is {
		faults = slices.Clone(faults)
		for i, f := range faults {
			faults[i].Field = cmp.Or(labelOf(f.Field), f.Field)
		}
		status, why = c.server.Explain(r.Context(), faults)
	}
	for _, preamble := range []error{order.ErrUnfitting, aftersale.ErrExceeds, order.ErrStillNeeded, order.ErrLeftOut} {
		why = strings.TrimPrefix(why, preamble.Error()+": ")
	}
	if status == http.StatusServiceUnavailable {
		why = "the database is busy or does not answer"
	}
	return status, sentence(why)
}

type errorPage struct {
	Status int
	Why    string
}

func errorView(status int, why string) view {
	v := show("error", "", http.StatusText(status), errorPage{status, why})
	v.status = status
	return v
}

// Refuse implements api.Pages.
func (c *console) Refuse(w http.ResponseWriter, incoming *http.Request, status int, detail string) {
	r := newRequest(w, incoming)
	switch {
	case status == http.StatusUnauthorized:
		c.answer(r, c.askToSignIn(r))
		return
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		detail = "the console has no such page"
	case status == http.StatusForbidden && r.caller.Role != "" && !r.may(r.Pattern):
		detail = fmt.Sprintf("the role %s may not do this", r.caller.Role)
	case status == http.StatusRequestEntityTooLarge:
		detail = "the form is larger than the server takes. Go back, and shorten it"
	}
	c.answer(r, errorView(status, sentence(detail)))
}
