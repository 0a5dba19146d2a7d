package saga

import "ordersaga/internal/domain/message"

// Progress is the latest word from each step of one order.
type Progress struct {
	Inventory Standing `json:"inventory"`
	Payment   Standing `json:"payment"`
	Shipping  Standing `json:"shipping"`
}

// Standing is the latest word from one step.
type Standing struct {
	Result message.Result `json:"result,omitempty"`
	Seq    int            `json:"seq,omitempty"`
	Detail string         `json:"detail,omitempty"`
	// Notice is a fact without a result, such as StepStalled, that is newer than the result.
	Notice    *message.Fact `json:"notice,omitempty"`
	NoticeSeq int           `json:"noticeSeq,omitempty"`
	// Accepted is set once a person has agreed to live with a refused undo, or has seen to a repeated one.
	Accepted bool `json:"accepted,omitempty"`
	// Overruled is set if a result followed one that is meant to be the last: a person said "not done",
	// and a call did it.
	Overruled bool `json:"overruled,omitempty"`
	// InDoubt and Disputed come with the result. See message.Fact and message.Disputed.
	InDoubt  message.Result `json:"inDoubt,omitempty"`
	Disputed bool           `json:"disputed,omitempty"`
	// Simulated is set if no real provider is behind the step.
	Simulated bool `json:"simulated,omitempty"`
}

// Of returns the standing of a step.
func (p *Progress) Of(step message.Step) *Standing {
	switch step {
	case message.Inventory:
		return &p.Inventory
	case message.Payment:
		return &p.Payment
	default:
		return &p.Shipping
	}
}

// Record takes in a step's fact, and reports whether it was news.
func (p *Progress) Record(m *message.Message) bool {
	kind := m.Kind()
	standing := p.Of(kind.Step)
	// A refund may fail after it was accepted, so of the undos only a shipment's is the last word.
	last := func(result message.Result) bool {
		return result == message.Refused || result == message.Undone && kind.Step == message.Shipping
	}
	switch {
	case m.Seq < standing.Seq && last(kind.Result) && !standing.Overruled:
		standing.Overruled = true
	case m.Seq <= standing.Seq:
		return false
	case kind.Result != "":
		standing.Overruled = standing.Overruled || last(standing.Result)
		standing.Result, standing.Seq, standing.Detail, standing.Accepted = kind.Result, m.Seq, m.Detail, false
		standing.InDoubt, standing.Disputed, standing.Simulated = m.InDoubt, m.Reason == message.Disputed, m.Simulated
		if standing.NoticeSeq < m.Seq {
			standing.Notice, standing.NoticeSeq = nil, 0
		}
	case m.Seq <= standing.NoticeSeq:
		return false
	default:
		standing.Notice, standing.NoticeSeq = new(m.Fact), m.Seq
	}
	return true
}

// Clear reports that the step holds nothing for the order, and never will.
func (s *Standing) Clear() bool { return s.Result == message.Refused || s.Result == message.Undone }

// refused reports that the step turned the order back, whatever it did later.
func (s *Standing) refused() bool { return s.Result == message.Refused || s.Overruled }

func (s *Standing) noticed(t message.Type) bool { return s.Notice != nil && s.Notice.Type == t }

// Repeated reports a second refund that still waits for a person.
func (s *Standing) Repeated() bool { return s.noticed(message.RefundRepeated) && !s.Accepted }

// Stalled reports that the step's provider has long given no clear answer to the action or its undo.
func (s *Standing) Stalled() bool { return s.noticed(message.StepStalled) && s.Notice.InDoubt == "" }

// Doubt returns the result that the provider may have brought about although a person settled the
// step otherwise. It is empty once either of them has said which it was.
func (s *Standing) Doubt() message.Result {
	if s.Notice == nil || s.DoubtNeedsPerson() {
		return s.InDoubt
	}
	return ""
}

// DoubtNeedsPerson reports that the provider has been asked about the Doubt, and cannot or does not answer.
func (s *Standing) DoubtNeedsPerson() bool {
	return s.noticed(message.StepStalled) && s.Notice.InDoubt != ""
}

// UndoingLate reports an action that turned out to be done after the step had given it up.
func (s *Standing) UndoingLate() bool { return s.Clear() && s.noticed(message.StepWaiting) }

// WrittenOff reports a parcel that was booked after the order had been undone, and that a person has let go.
func (s *Standing) WrittenOff() bool {
	return s.Result == message.UndoRefused && s.Overruled && s.Accepted
}

// Blocked reports a refused undo that still waits for a person. A newer notice means that it is being retried.
func (s *Standing) Blocked() bool {
	return s.Result == message.UndoRefused && s.Notice == nil && !s.Accepted
}
