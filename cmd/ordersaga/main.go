// Command ordersaga processes orders. Run it with --help to see how.
package main

import (
	"os"

	"ordersaga/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
