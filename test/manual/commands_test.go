package manual_test

import (
	"regexp"
	"strings"

	"ordersaga/internal/cli"
)

var (
	// listedCommand is a line of the top-level help: a command of one or two words, and its summary.
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  +(.+)$`)
	// helpFlag is the line about --help, with the heading above it if the command has no other flag.
	helpFlag = regexp.MustCompile(`(?m)^Flags:\n  -h, --help .*\n\z|^  -h, --help .*\n\n?`)
)

func writeCommands(p *page) {
	p.Setenv("COLUMNS", "110") // Otherwise the help is as wide as the terminal of whoever runs the test.
	commands := listedCommand.FindAllStringSubmatch(help(p), -1)
	p.paragraph("# Commands")
	p.paragraph("This page is each command's `--help`. [Configuration](../operate/configuration.md) explains variables, the configuration file and exit codes.")
	var index [][]string
	for _, command := range commands {
		index = append(index, []string{link(code(command[1]), command[1]), command[2]})
	}
	p.table(index, "Command", "Purpose")
	for _, command := range commands {
		p.paragraph("## %s", code(command[1]))
		p.paragraph("```text\n%s\n```", strings.TrimSpace(helpFlag.ReplaceAllString(help(p, strings.Fields(command[1])...), "")))
	}
}

func help(p *page, command ...string) string {
	var output strings.Builder
	if exit := cli.Run(p.Context(), append(command, "--help"), cli.Streams{Out: &output, Err: &output}); exit != 0 {
		p.Fatalf("%v --help exits with %d: %s", command, exit, output.String())
	}
	return output.String()
}
