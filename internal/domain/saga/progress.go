package saga

import (
	"cmp"
	"time"

	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
)

// Progress is what each step has reported about one order. A step that has reported nothing has the zero Report.
type Progress map[message.Step]Report

// Report sums up one step's facts about an order.
type Report struct {
	// Result is the step's latest, and Seq and Detail are those of the fact that brought it.
	Result message.Result `json:"result,omitempty"`
	Seq    int            `json:"seq,omitempty"`
	Detail string         `json:"detail,omitempty"`
	// Reference and Provider come with the fact that the action is done, and outlast its undo.
	Reference string `json:"reference,omitempty"`
	Provider  string `json:"provider,omitempty"`
	// Simulated is set if no real provider is behind the step.
	Simulated bool `json:"simulated,omitempty"`
	// Notice is a fact without a result, such as StepStalled, that is newer than the result.
	Notice    *message.Fact `json:"notice,omitempty"`
	NoticeSeq int           `json:"noticeSeq,omitempty"`
	// Accepted is set once a person has agreed to live with a refused undo.
	Accepted bool `json:"accepted,omitempty"`
	// Overruled is set if a result followed one that is meant to be the last: a person said "not done",
	// and a call did it.
	Overruled bool `json:"overruled,omitempty"`
	// InDoubt comes with the result. See message.Fact.
	InDoubt message.Result `json:"inDoubt,omitempty"`
	// WasPending is set for good once a declared step has said that it will finish later.
	WasPending bool `json:"wasPending,omitempty"`
	// Skipped says that the step is undone without ever having acted.
	Skipped bool `json:"skipped,omitempty"`
	// Data and, for a payment, ExpiresAt come and stay with the Reference.
	Data      document.Object `json:"data,omitempty"`
	ExpiresAt *time.Time      `json:"expiresAt,omitempty"`
}

// Uneventful reports that each step which has reported is simply done, as is so for most orders.
func (p Progress) Uneventful() bool {
	for _, report := range p {
		if report.Result != message.Done || report.Notice != nil || report.InDoubt != "" {
			return false
		}
	}
	return true
}

// Record takes in a step's fact, and reports whether it was news.
func (p Progress) Record(m *message.Message) (news bool) {
	step := KindOf(&m.Fact).Step
	p[step], news = p[step].With(StepNamed(step), m)
	return news
}

// With returns the report once it has taken in a fact, and whether that was news.
func (r Report) With(step *Step, m *message.Message) (Report, bool) {
	report, kind := r, KindOf(&m.Fact)
	if kind.Result == message.Done {
		report.Reference, report.Data, report.Provider = m.ProviderReference, m.Data, m.Provider
		if report.ExpiresAt == nil {
			report.ExpiresAt = m.ExpiresAt
		}
	}
	if m.Type == step.Action.Pending {
		report.WasPending, report.Reference = true, cmp.Or(report.Reference, m.ProviderReference)
	}
	switch {
	case m.Seq < report.Seq && step.meantToBeLast(kind.Result):
		report.Overruled = true
	case m.Seq <= report.Seq:
		report.Skipped = report.Skipped && kind.Result != message.Done && !report.WasPending
	case kind.Result != "":
		report.takeResult(step, kind.Result, m)
	case m.Seq > report.NoticeSeq:
		report.Notice, report.NoticeSeq = new(m.Fact), m.Seq
	}
	return report, report != r
}

func (r *Report) takeResult(step *Step, result message.Result, m *message.Message) {
	r.Overruled = r.Overruled || step.meantToBeLast(r.Result)
	r.Skipped = m.Type == step.Undo.Skipped && r.Result == "" && !r.WasPending
	r.Result, r.Seq, r.Detail, r.Accepted = result, m.Seq, m.Detail, false
	r.InDoubt, r.Simulated = m.InDoubt, m.Simulated
	if r.NoticeSeq < m.Seq {
		r.Notice, r.NoticeSeq = nil, 0
	}
}

// meantToBeLast reports a result that only a call which overrules a person can follow. An undo is such a result only
// where a refused undo would fulfil the order: a refund, by contrast, may fail days after it was accepted.
func (s *Step) meantToBeLast(result message.Result) bool {
	return result == message.Refused || (result == message.Undone && s.Undo.RefusalFulfils)
}

// HoldsNothing reports that the step has refused the order or has been undone.
func (r Report) HoldsNothing() bool { return r.Result == message.Refused || r.Result == message.Undone }

// Pending reports that a declared step has taken the order on, and has yet to finish.
func (r Report) Pending() bool { return r.WasPending && r.Result == "" }

// LatestSeq is the Seq of the step's newest fact, or 0 if it has reported nothing.
func (r Report) LatestSeq() int { return max(r.Seq, r.NoticeSeq) }

// refused reports that the step turned the order back, whatever it did later.
func (r Report) refused() bool { return r.Result == message.Refused || r.Overruled }

func (r Report) noticed(t message.Type) bool { return r.Notice != nil && r.Notice.Type == t }

// Stalled reports that the step's provider has long given no clear answer to the action or its undo.
func (r Report) Stalled() bool { return r.noticed(message.StepStalled) && r.Notice.InDoubt == "" }

// Doubt returns the result that the provider may have brought about although a person settled the
// step otherwise. It is empty once either of them has said which it was.
func (r Report) Doubt() message.Result {
	if r.Notice == nil || r.DoubtNeedsPerson() {
		return r.InDoubt
	}
	return ""
}

// DoubtNeedsPerson reports that the provider has been asked about the Doubt, and cannot or does not answer.
func (r Report) DoubtNeedsPerson() bool {
	return r.noticed(message.StepStalled) && r.Notice.InDoubt != ""
}

// WrittenOff reports a parcel that was booked after the order had been undone, and that a person has let go.
func (r Report) WrittenOff() bool {
	return r.Result == message.UndoRefused && r.Overruled && r.Accepted
}

// Blocked reports a refused undo that still waits for a person. A newer notice means that it is being retried.
func (r Report) Blocked() bool {
	return r.Result == message.UndoRefused && r.Notice == nil && !r.Accepted
}

// Anonymous returns the report without free text, a step's data and a payment's client secret.
func (r Report) Anonymous() Report {
	r.Detail, r.Data = "", ""
	if r.Notice != nil {
		r.Notice = new(r.Notice.Anonymous(r.Notice.Time))
	}
	return r
}
