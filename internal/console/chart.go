package console

import "math"

// chart is bars in a box of 100 by 100, which the page stretches.
type chart struct {
	Label, Top, From, To string
	Bars                 []bar
	Empty                bool
}

type bar struct {
	X, Y, Width, Height float64
	Title               string
}

// point is one bar's value, and what it says when pointed at.
type point struct {
	value float64
	title string
}

func newChart(label string, points []point, spell func(float64) string) chart {
	highest := 0.0
	for _, p := range points {
		highest = max(highest, p.value)
	}
	if highest == 0 {
		return chart{Label: label, Empty: true}
	}
	top := roundUp(highest)
	c := chart{Label: label, Top: spell(top)}
	const gap = 0.22
	slot := 100 / float64(len(points))
	for i, p := range points {
		if height := max(1, 100*p.value/top); p.value > 0 {
			c.Bars = append(c.Bars, bar{
				X: (float64(i) + gap/2) * slot, Y: 100 - height, Width: (1 - gap) * slot, Height: height, Title: p.title,
			})
		}
	}
	return c
}

// roundUp returns the next round number, so that the scale does not change with every bar.
func roundUp(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value)))
	for _, step := range []float64{1, 2, 3, 5} {
		if value <= step*power {
			return step * power
		}
	}
	return 10 * power
}
