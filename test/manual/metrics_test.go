package manual_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
)

var (
	// metricFamily is a metric's name, help and type, and the labels of its first series.
	metricFamily = regexp.MustCompile(`(?m)^# HELP (ordersaga_\w+) (.*)\n# TYPE \w+ (\w+)\n\w+(\{.*\})?`)
	metricLabel  = regexp.MustCompile(`(\w+)="`)
)

func writeMetrics(p *page, server string) {
	// A metric with labels is served only once it has a series, so take an order through its calls first.
	call(p.T, http.MethodPut, server+"/products/MUG", `{"onHand":1}`)
	var placed struct{ OrderID string }
	must(p.T, json.Unmarshal(call(p.T, http.MethodPost, server+"/orders",
		`{"customerId":"bob","paymentMethod":"pm_card_visa","items":[{"sku":"MUG","quantity":1,"unitPrice":10}]}`), &placed))
	call(p.T, http.MethodGet, server+"/orders/"+placed.OrderID+"?wait=1m", "")

	var rows [][]string
	for _, family := range metricFamily.FindAllStringSubmatch(string(call(p.T, http.MethodGet, server+"/metrics", "")), -1) {
		var labels []string
		for _, label := range metricLabel.FindAllStringSubmatch(family[4], -1) {
			labels = append(labels, label[1])
		}
		labels = slices.DeleteFunc(labels, func(label string) bool { return label == "le" }) // Every histogram has this one.
		rows = append(rows, []string{code(family[1]), family[3], code(labels...), family[2]})
	}
	p.paragraph("# Metrics")
	p.paragraph("`GET /metrics` serves these, beside the usual metrics of a Go process. [Monitoring](../operate/deploy.md#monitoring) says how to scrape them.")
	p.table(rows, "Metric", "Type", "Labels", "Meaning")
}
