package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"ordersaga/internal/domain/order"
)

// ticketOf names an order together with both of its revisions, so that each row of a selection is a form of its own.
func ticketOf(o *order.Order) string {
	return fmt.Sprintf("%d:%d:%s", cancelOrder.revision(o), retryOrder.revision(o), o.ID)
}

// pick is one order of a selection.
type pick struct {
	attempt
	Order  *order.Order
	Ticket string
	// Effect is what the action will do to it, and LeftOut why it will do nothing.
	Effect, LeftOut string
	// repeated says that what came first was the same.
	repeated bool
	failure  error
}

type selectionPage struct {
	*orderAction
	From     string
	Form     url.Values
	Picks    []*pick
	Ready    int
	Outcomes []order.Resolution
}

func (c *console) actOnSelection(r *request, action *orderAction) (view, error) {
	from := workLists[max(0, slices.IndexFunc(workLists, func(w workList) bool { return w.Name == r.values.Get("from") }))].Name
	p, back := selectionPage{orderAction: action, From: from, Form: r.values}, goTo("/console/"+from)
	tickets, err := selected(r)
	if err != nil || len(tickets) == 0 {
		return back.saying(warn, "Tick at least one order first."), err
	}
	for _, ticket := range tickets {
		one, err := c.pick(r, action, ticket)
		if err != nil {
			return view{}, err
		}
		if p.Picks = append(p.Picks, one); one.LeftOut == "" {
			p.Ready, p.Outcomes = p.Ready+1, append(p.Outcomes, one.Order.Resolutions()...)
		}
	}
	p.Outcomes = slices.Compact(slices.Sorted(slices.Values(p.Outcomes)))
	form := show("selection", from, action.Label, p)
	if !r.posted() {
		return form, nil
	}
	var sending sync.WaitGroup // The service puts them into shared commits.
	for _, one := range p.Picks {
		sending.Go(func() { c.sendPick(r, one) })
	}
	sending.Wait()
	if i := slices.IndexFunc(p.Picks, func(one *pick) bool { return one.failure != nil }); i >= 0 {
		return form.refused(c.explain(r, p.Picks[i].failure)), nil
	}
	back.Notice = summarise(action, p.Picks)
	return back, nil
}

func (c *console) pick(r *request, action *orderAction, ticket string) (*pick, error) {
	parts := strings.SplitN(ticket, ":", 3)
	if len(parts) < 3 {
		return nil, fault("the selection", "is malformed")
	}
	o, err := c.Orders.Order(r.Context(), parts[2])
	if err != nil {
		return nil, err
	}
	seen := parts[0]
	if action == retryOrder {
		seen = parts[1]
	}
	p := &pick{attempt: attempt{action, r.values, seenIn(seen, action.revision(o))}, Order: o, Ticket: ticket, Effect: o.Attention}
	switch {
	case p.seen != action.revision(o):
		c.overtake(r, p)
	case !action.fits(o):
		p.LeftOut = "It is not in a state for that."
	case action.unsafeInBulk != nil && action.unsafeInBulk(o) != "":
		p.LeftOut = sentence(action.unsafeInBulk(o)) + " Open the order to decide."
	case action == cancelOrder:
		p.Effect = sentence(cancelText(o))
	case action == answerStep:
		p.Effect = "Waits for " + string(o.AtStep)
	case action == dispatchUnits && captureAtDispatch(o) != "":
		p.Effect = goods(o) + ". " + captureAtDispatch(o) + " will be charged."
	case action == dispatchUnits:
		p.Effect = goods(o)
	}
	return p, nil
}

func (c *console) overtake(r *request, p *pick) {
	since := c.since(r, p.attempt, p.Order)
	p.LeftOut, p.repeated = c.recount(r, p.Order, since), slices.ContainsFunc(since, p.repeats)
	if r.posted() {
		c.keepNote(r, p.attempt, p.Order, since)
	}
}

func (c *console) sendPick(r *request, p *pick) {
	if p.LeftOut != "" {
		return
	}
	after, err := c.send(r, p.attempt, p.Order)
	if errors.Is(err, errOvertaken) {
		p.Order = after
		c.overtake(r, p)
	} else if err != nil {
		status, why := c.explain(r, err)
		if p.LeftOut = why; status != http.StatusConflict { // The fault is in the form or the database, and not in this order.
			p.failure = err
		}
	}
}

func summarise(action *orderAction, picks []*pick) notice {
	var n notice
	done, repeated := 0, 0
	for _, p := range picks {
		if p.LeftOut == "" {
			done++
			continue
		}
		if n.Links = append(n.Links, link{nameOf(p.Order) + ": " + p.LeftOut, orderURL(p.Order.ID)}); p.repeated {
			repeated++
		}
	}
	return n.counting(action.inBulk, "order", done, repeated, len(picks))
}

// counting reports on a selection, of which some were done now, some before, and the rest not at all.
func (n notice) counting(did, thing string, done, repeated, all int) notice {
	var sentences []string
	if done > 0 {
		sentences = append(sentences, fmt.Sprintf("You %s %s.", did, some(done, thing)))
	}
	if repeated > 0 {
		sentences = append(sentences, fmt.Sprintf("Done already for %s, and not done a second time.", some(repeated, thing)))
	}
	if left := all - done - repeated; left > 0 {
		sentences = append(sentences, fmt.Sprintf("Nothing was changed for %s.", some(left, thing)))
	}
	if n.Text, n.Tone = strings.Join(sentences, " "), warn; done == all {
		n.Tone = good
	}
	return n
}
