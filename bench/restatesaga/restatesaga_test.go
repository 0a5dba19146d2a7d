//go:build unix

package restatesaga

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"testing"
)

func TestStopEndsAServerThatALauncherStarted(t *testing.T) {
	const launcher = `sleep 60 & trap 'kill -KILL $!; wait; exit' TERM; echo $!; wait`
	n := &node{Cmd: exec.Command("sh", "-c", launcher)}
	output, err := n.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := n.Start(); err != nil {
		t.Fatal(err)
	}
	var server int
	if _, err := fmt.Fscan(output, &server); err != nil {
		t.Fatal(err)
	}

	if err := n.stop(); err != nil {
		t.Fatal(err)
	}

	if err := syscall.Kill(server, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the server, process %d, is still there after stop: %v", server, err)
	}
}
