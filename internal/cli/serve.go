package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"ordersaga/internal/app"
)

// variablePrefix begins the name of every flag's environment variable.
const variablePrefix = "ORDERSAGA_"

type serveCommand struct {
	ConfigFile string `name:"config" placeholder:"FILE" help:"A TOML file with flags' names as keys. Flags and variables override it."`

	Config    app.Config `embed:""`
	LogLevel  slog.Level `group:"Logs" default:"info" help:"debug, info, warn or error."`
	LogFormat string     `group:"Logs" default:"auto" enum:"auto,json,text" help:"json or text; auto is text on a terminal."`
}

func (serveCommand) Help() string {
	return `Examples:

  ordersaga serve
  ordersaga serve --config shop.toml
  ordersaga serve --flow orchestration --currency GBP --data /var/lib/ordersaga
  ordersaga serve inventory payment --brokers kafka:9092 --store postgres://shop@db/shop`
}

// BeforeResolve is a hook that kong calls once it has read the command line and the variables.
func (serveCommand) BeforeResolve(parsing *kong.Context) error { return applyConfigFile(parsing) }

// nameVariables gives every flag of serve its environment variable, and those of restore that say where the stores are.
func nameVariables(parser *kong.Kong) error {
	for _, command := range parser.Model.Children {
		for _, flag := range command.Flags {
			if command.Name != "serve" && (command.Name != "restore" || flag.Tag.Group != "Storage") {
				continue
			}
			flag.Envs = slices.Insert(flag.Envs, 0, variablePrefix+strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")))
			flag.Tag.Envs = flag.Envs
		}
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, streams Streams) error {
	log := newLog(streams.Err, c.LogFormat, c.LogLevel)
	running, err := app.Start(ctx, c.Config, log)
	if errors.Is(err, context.Canceled) {
		return nil // It was told to stop while it waited for a database.
	} else if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		log.Info("stopping")
	case err = <-running.Failed():
	}
	return errors.Join(err, running.Stop())
}

func newLog(to io.Writer, format string, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if format == "text" || (format == "auto" && isTerminal(to)) {
		return slog.New(slog.NewTextHandler(to, options))
	}
	return slog.New(slog.NewJSONHandler(to, options))
}
