package saga

import (
	"cmp"
	"slices"
	"time"

	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
)

// Progress is what each step has reported about one order. A step that has reported nothing has the zero Report.
type Progress map[message.Step]Report

// Report sums up one step's facts about an order.
type Report struct {
	// Result is the step's latest result. Seq and Detail come from the fact that reported that result.
	Result message.Result `json:"result,omitempty"`
	Seq    int            `json:"seq,omitempty"`
	Detail string         `json:"detail,omitempty"`
	// Reference and Provider come from the fact that reported the action as done. They are kept after the action is undone.
	Reference string `json:"reference,omitempty"`
	Provider  string `json:"provider,omitempty"`
	// Simulated is set if the step ran against a simulated provider.
	Simulated bool `json:"simulated,omitempty"`
	// Notice is the latest fact that reports no result, such as StepStalled. It is nil unless that fact is newer than Result.
	Notice    *message.Fact `json:"notice,omitempty"`
	NoticeSeq int           `json:"noticeSeq,omitempty"`
	// Accepted is set once a person has agreed to let a refused undo stand.
	Accepted bool `json:"accepted,omitempty"`
	// Overruled is set if the step reported another result after one that is normally its last. That happens when a person resolves the
	// action as not done, and the provider then does it after all.
	Overruled bool `json:"overruled,omitempty"`
	// InDoubt is copied from the fact that reported Result. See message.Fact.InDoubt.
	InDoubt message.Result `json:"inDoubt,omitempty"`
	// WasPending is set once a declared step has said that it will finish later. It is never cleared.
	WasPending bool `json:"wasPending,omitempty"`
	// Skipped says that the step is undone without ever having acted.
	Skipped bool `json:"skipped,omitempty"`
	// Data and, for a hold, ExpiresAt come from the fact that reported the action as done. They are kept after the action is undone.
	Data      document.Object `json:"data,omitempty"`
	ExpiresAt *time.Time      `json:"expiresAt,omitempty"`
}

// Uneventful reports that every step which has reported is done, with no notice and nothing in doubt. That is true of most orders.
func (p Progress) Uneventful() bool {
	for _, report := range p {
		if report.Result != message.Done || report.Notice != nil || report.InDoubt != "" {
			return false
		}
	}
	return true
}

// Record applies a step's fact to that step's report, and reports whether the report changed.
func (p Progress) Record(m *message.Message) (changed bool) {
	step := KindOf(&m.Fact).Step
	p[step], changed = p[step].With(StepNamed(step), m)
	return changed
}

// With returns the report with a fact applied, and whether the fact changed it. Facts may arrive twice or in any order.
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
	case m.Seq < report.Seq && step.normallyFinal(kind.Result):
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
	r.Overruled = r.Overruled || m.Overruled || step.normallyFinal(r.Result)
	r.Skipped = m.Type == step.Undo.Skipped && r.Result == "" && !r.WasPending && !r.Overruled
	r.Result, r.Seq, r.Detail, r.Accepted = result, m.Seq, m.Detail, false
	r.InDoubt, r.Simulated = m.InDoubt, m.Simulated
	if r.NoticeSeq < m.Seq {
		r.Notice, r.NoticeSeq = nil, 0
	}
}

// normallyFinal reports whether a result is normally the step's last. A later result then means that the provider did what a person had
// resolved as not done. Refused is such a result for every step. Undone is one only for shipping, whose refused undo fulfils the order. It
// is not for payment, because a refund may fail days after it was accepted.
func (s *Step) normallyFinal(result message.Result) bool {
	return result == message.Refused || (result == message.Undone && s.Undo.RefusalFulfils)
}

// Overruled returns the earlier fact that normally ends the step, such as a refusal, if the step's newest fact reports another result.
func (s *Step) Overruled(facts message.Facts) (overruled message.Fact, found bool) {
	i := slices.IndexFunc(facts[:len(facts)-1], func(earlier message.Fact) bool { return s.normallyFinal(ResultOf(earlier.Type)) })
	if i < 0 || ResultOf(facts.Last().Type) == "" {
		return message.Fact{}, false
	}
	return facts[i], true
}

// HoldsNothing reports that the step has refused the order or has been undone.
func (r Report) HoldsNothing() bool { return r.Result == message.Refused || r.Result == message.Undone }

// Pending reports that a declared step has accepted the order and said that it will finish later, and has not finished yet.
func (r Report) Pending() bool { return r.WasPending && r.Result == "" }

// LatestSeq is the Seq of the step's newest fact, or 0 if it has reported nothing.
func (r Report) LatestSeq() int { return max(r.Seq, r.NoticeSeq) }

// refused reports that the step has refused the order at some time, even if it has reported another result since.
func (r Report) refused() bool { return r.Result == message.Refused || r.Overruled }

func (r Report) noticed(t message.Type) bool { return r.Notice != nil && r.Notice.Type == t }

// Stalled reports that the step's provider has long given no clear answer to the action or its undo.
func (r Report) Stalled() bool { return r.noticed(message.StepStalled) && r.Notice.InDoubt == "" }

// Doubt returns the result that a call may have had, although a person resolved the step differently. It returns "" once the provider or a
// person has confirmed what really happened.
func (r Report) Doubt() message.Result {
	if r.Notice == nil || r.DoubtNeedsPerson() {
		return r.InDoubt
	}
	return ""
}

// DoubtNeedsPerson reports that the provider was asked whether the call in doubt took effect, and cannot or does not answer.
func (r Report) DoubtNeedsPerson() bool {
	return r.noticed(message.StepStalled) && r.Notice.InDoubt != ""
}

// WrittenOff reports that the carrier booked a parcel after the order was undone and refused to cancel it, and that a person has accepted
// the loss.
func (r Report) WrittenOff() bool {
	return r.Result == message.UndoRefused && r.Overruled && r.Accepted
}

// Retrying reports that the step's undo was refused and is being tried again, as a newer Notice shows.
func (r Report) Retrying() bool {
	return r.Result == message.UndoRefused && r.Notice != nil && !r.Accepted
}

// Blocked reports that the step's undo was refused, and waits for a person.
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
