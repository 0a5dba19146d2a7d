package engine

import (
	"fmt"
	"testing"
)

func TestGroupingKeepsOrdersInTurnAndTheirMessagesInSequence(t *testing.T) {
	var tasks []*Task
	for i, id := range []string{"9", "10", "9", "1", "10"} {
		tasks = append(tasks, &Task{orderID: id, name: fmt.Sprint(i)})
	}
	groupByOrder(tasks)
	got := ""
	for _, task := range tasks {
		got += task.name
	}
	if got != "02143" {
		t.Errorf("the tasks are in the order %s", got)
	}
}
