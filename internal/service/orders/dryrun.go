package orders

import (
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
)

// DryRun returns the amounts of a request after checkout, or the error with which the request would be refused. It changes nothing.
func (s *Service) DryRun(o *order.Order, request aftersale.Request, reason string) (order.Preview, error) {
	plan, after, err := s.PreviewRequest(o, request, reason)
	if err != nil {
		return order.Preview{}, err
	}
	return o.PreviewOf(plan, after), nil
}

// DryRunCancel is DryRun for a cancellation.
func (s *Service) DryRunCancel(o *order.Order, note string) (order.Preview, error) {
	after, err := s.Preview(o, Cancel(note))
	if err != nil {
		return order.Preview{}, err
	}
	return o.PreviewOfCancellation(after), nil
}
