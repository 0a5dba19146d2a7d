package console

import (
	"errors"
	"slices"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
)

type notePage struct {
	Order *order.Order
	Note  string
	// Seen is how many notes the order had when the form was opened.
	Seen int64
}

// note takes a note for a repeat only if its writer has added the same text since the form was opened, as a double click does.
func (c *console) note(r *request) (view, error) {
	o, err := c.Orders.Order(r.Context(), r.PathValue("id"))
	if err != nil {
		return view{}, err
	}
	p := notePage{o, typed(r.values, "note"), seenIn(r.values.Get("seen"), int64(len(o.Notes())))}
	form, back := show("note", "orders", "Add a note", p), goTo(orderURL(o.ID))
	if !r.posted() {
		return form, nil
	}
	same := func(note order.StaffNote) bool { return note.Actor == r.caller.Name && note.Note == p.Note }
	_, err = c.Orders.ActOn(r.Context(), orders.AddNewNote(p.Note).Unless(func(locked *order.Order) error {
		if notes := locked.Notes(); slices.ContainsFunc(notes[min(p.Seen, int64(len(notes))):], same) {
			return errOvertaken
		}
		return nil
	}), o.ID)
	switch {
	case errors.Is(err, errOvertaken):
		return back.saying(warn, "Your note is in the timeline already. It was not added a second time."), nil
	case err != nil:
		return form.refused(c.explain(r, err)), nil
	}
	return back.saying(good, "Your note was added to the timeline."), nil
}
