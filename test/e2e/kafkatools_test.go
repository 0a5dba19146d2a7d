package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
	"ordersaga/test/testenv"
)

func TestKafkasOwnToolsAndKcatPlaceOrdersAndReadEvents(t *testing.T) {
	s := rig.New(t, rig.Servers, message.Choreography)
	broker, kcat, name := testenv.Brokers(t)[0], testenv.Tool(t, "kcat"), s.Topics().Name
	run := func(input string, cmd *exec.Cmd) string {
		var complaints strings.Builder
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v: %v\n%s", cmd.Args, err, &complaints)
		}
		return string(output)
	}
	lines := func(id string) string {
		return id + `|{"orderId":"` + id + `","customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}]}` + "\n" + id + "|{bad\n"
	}
	s.Start()
	s.Stock("A", 2)
	run(lines("java"), rig.StackScript("kafka-tool", "org.apache.kafka.tools.ConsoleProducer", "--bootstrap-server", broker, "--topic", name(message.Orders),
		"--reader-property", "parse.key=true", "--reader-property", "key.separator=|"))
	run(lines("kcat"), exec.Command(kcat, "-P", "-b", broker, "-t", name(message.Orders), "-K", "|"))
	s.Ends("java", "FULFILLED")
	s.Ends("kcat", "FULFILLED")

	for topic, texts := range map[message.Topic][]string{
		message.OrderEvents:          {`{"type":"OrderFulfilled"`, "ce_type"},
		message.Orders.DeadLetters(): {"{bad", "x-dlq-reason"},
	} {
		for _, output := range []string{
			run("", rig.StackScript("kafka-tool", "org.apache.kafka.tools.consumer.ConsoleConsumer", "--bootstrap-server", broker, "--topic", name(topic),
				"--from-beginning", "--max-messages", "2", "--formatter-property", "print.headers=true")),
			run("", exec.Command(kcat, "-C", "-b", broker, "-t", name(topic), "-c", "2", "-f", "%h %s\n")),
		} {
			for _, text := range texts {
				s.Equal(text+" in "+output, strings.Count(output, text), "2")
			}
		}
	}
}
