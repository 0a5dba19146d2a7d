package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

// The shell asks the binary itself, with the line so far in COMP_LINE.
var completionScripts = map[string]string{
	"bash": "complete -o default -C ordersaga ordersaga",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C ordersaga ordersaga",
	"fish": "complete -c ordersaga -a '(env COMP_LINE=(commandline -cp) ordersaga)'",
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `Add one of these to your shell's start-up file:

  eval "$(ordersaga completion bash)"
  ordersaga completion fish | source`
}

func (c completionCommand) Run(streams Streams) error {
	_, err := fmt.Fprintln(streams.Out, completionScripts[c.Shell])
	return err
}

// answerCompletion answers a shell that asks for completions, and reports whether one did.
func answerCompletion(parser *kong.Kong) (asked bool) {
	kongplete.Complete(parser, kongplete.WithExitFunc(func(int) { asked = true }))
	return asked
}
