package main

import (
	"slices"
	"testing"
)

func ranAt(rates ...float64) *run {
	r := new(run)
	for _, perSecond := range rates {
		r.rounds = append(r.rounds, figures{PerSecond: perSecond})
	}
	return r
}

func TestARatioIsTakenWithinEachRoundAgainstThatRoundsBest(t *testing.T) {
	ours, leftOut := ranAt(100, 400, 90, 60), ranAt()
	got := ours.over(rate, ranAt(50, 10, 30, 10), leftOut, ranAt(25, 100, 10, 1))
	if !slices.Equal(got, sample{2, 3, 4, 6}) || got.median() != 3.5 {
		t.Errorf("the ratios are %v, and their median %v", got, got.median())
	}
	if got := ours.over(rate, leftOut); len(got) != 0 {
		t.Errorf("against a run that was left out, the ratios are %v", got)
	}
}
