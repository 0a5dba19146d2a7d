package e2e

import (
	"fmt"
	"strings"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
	"ordersaga/test/testenv"
)

func importDay(s *rig.Shop, day string, accepted, refused int, net string) {
	s.CLI(0, "import", "products", testenv.Retail(s, day+"-products.csv"))
	first := s.CLI(1, "import", "orders", testenv.Retail(s, day+".csv"), "--currency=GBP")
	s.Equal("the first import", first.Out, fmt.Sprintf("%d accepted, 0 duplicate, %d refused\n", accepted, refused))
	s.Equal("refusals with a line and a cause", strings.Count(first.Err, "refused: quantity must be from 1"), fmt.Sprint(refused))
	again := s.CLI(1, "import", "orders", testenv.Retail(s, day+".csv"), "--currency=GBP", "--json")
	s.Equal("the second", strings.Join(strings.Fields(again.Out), ""), fmt.Sprintf(`{"accepted":0,"duplicate":%d,"refused":%d}`, accepted, refused))
	report := s.Settled()
	s.Equal("the books", fmt.Sprint(report.Orders, report.Net), fmt.Sprintf("map[CANCELLED:0 FULFILLED:%d] map[GBP:%s]", accepted, net))
}

func TestARealDayOfOrdersInOneProcess(t *testing.T) {
	for _, day := range []struct {
		name              string
		accepted, refused int
		net               string
	}{{"2010-12-01", 136, 7, "58960.79"}, {"2011-12-05", 132, 19, "88741.96"}} {
		t.Run(day.name, func(t *testing.T) {
			s := alone(t).With("--fraud-max-orders=5")
			s.Start()
			importDay(s, day.name, day.accepted, day.refused, day.net)
		})
	}
}

func TestARealDayOfOrdersThroughAProcessPerService(t *testing.T) {
	testenv.Retail(t, "2010-12-01.csv")
	s := rig.New(t, rig.Servers, message.Choreography).With("--fraud-max-orders=5")
	var processes []*rig.Process
	for service := range strings.FieldsSeq("orders inventory inventory payment payment shipping notification fraud audit sales ops") {
		processes = append(processes, s.Launch([]string{service}))
	}
	for _, p := range processes {
		s.Use(p.Ready())
	}
	importDay(s, "2010-12-01", 136, 7, "58960.79")
	s.Use(processes[0])
	s.Equal("the routes of orders alone", []int{s.HTTP("GET", "/stats", "").Status, s.HTTP("GET", "/products", "").Status}, "[200 404]")
}
