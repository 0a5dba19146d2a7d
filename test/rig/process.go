package rig

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"ordersaga/internal/api/client"
	"ordersaga/internal/cli"
	"ordersaga/test/testenv"
)

// trapsVariable makes the test binary a process of the product. It holds the process's traps, as JSON.
const trapsVariable = "RIG_TRAPS"

// Main is TestMain. The test binary is also the product's binary, so the race detector covers both.
func Main(m *testing.M) {
	encoded, isProduct := os.LookupEnv(trapsVariable)
	var traps []Trap
	switch {
	case !isProduct:
		// These tests mostly wait, so more run at once than there are cores. A -parallel on the command line is read later, and wins.
		_ = flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), 6))) // The testing package has defined the flag.
		os.Exit(m.Run())
	case json.Unmarshal([]byte(encoded), &traps) == nil && len(traps) > 0:
		os.Exit(serveWithTraps(os.Args[2:], traps))
	}
	os.Exit(cli.Main(os.Args[1:]))
}

// Command prepares a run of the product that no variable of the test's own environment configures.
func Command(traps []Trap, args ...string) *exec.Cmd {
	encoded, _ := json.Marshal(traps) // Strings always encode.
	binary, _ := os.Executable()      // If there is none, starting it says so.
	cmd := exec.Command(binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "ORDERSAGA_") || strings.HasPrefix(variable, "OTEL_") ||
			strings.Contains(variable, "_FAILURE_RATE=")
	}), trapsVariable+"="+string(encoded), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// Process is one running `serve`.
type Process struct {
	*client.Client
	URL string

	shop   *Shop
	cmd    *exec.Cmd
	exited chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

// Launch starts a process with more arguments, such as services, and does not wait for it.
// An argument of the form NAME=value is a variable.
func (s *Shop) Launch(args []string, traps ...Trap) *Process {
	s.Helper()
	p := &Process{shop: s, cmd: Command(traps, append([]string{"serve"}, s.Flags...)...), exited: make(chan struct{})}
	for _, arg := range args {
		if strings.Contains(arg, "=") && !strings.HasPrefix(arg, "-") {
			p.cmd.Env = append(p.cmd.Env, arg)
		} else {
			p.cmd.Args = append(p.cmd.Args, arg)
		}
	}
	p.cmd.Args, p.cmd.Stderr = withoutOverridden(p.cmd.Args), p
	s.Must(p.cmd.Start())
	s.processes = append(s.processes, p)
	go func() {
		_ = p.cmd.Wait() // ExitCode tells.
		close(p.exited)
	}()
	return p
}

func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(data)
}

// Log returns what the process has written so far.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// Says waits for a text to be in the log.
func (p *Process) Says(text string) {
	p.shop.Helper()
	testenv.Eventually(p.shop, func() error {
		ended := p.Ended()
		switch {
		case strings.Contains(p.Log(), text):
			return nil
		case ended:
			p.shop.Fatalf("the process ended without saying %q", text)
		}
		return fmt.Errorf("the log does not say %q", text)
	})
}

var servingAt = regexp.MustCompile(`"url":"([^"]+)"`)

// Serving waits for the process to answer requests.
func (p *Process) Serving() *Process {
	p.shop.Helper()
	p.Says(`"msg":"serving"`)
	var err error
	p.URL = servingAt.FindStringSubmatch(p.Log())[1]
	p.Client, err = client.New(p.URL, AdminToken)
	p.shop.Must(err)
	p.shop.Cleanup(p.Close)
	return p
}

// AdminToken is what the rig's clients send.
const AdminToken = "admin-token"

// Ready waits for the process to reach its databases and its bus.
func (p *Process) Ready() *Process {
	p.shop.Helper()
	if p.Client == nil {
		p.Serving()
	}
	testenv.Eventually(p.shop, func() error { return p.Client.Ready(p.shop.Context()) })
	return p
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) {
	if err := p.cmd.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		p.shop.Error(err)
	}
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Ended reports whether the process is gone.
func (p *Process) Ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// ExitCode waits for the process to end. It is -1 if a signal ended it.
func (p *Process) ExitCode() int {
	p.shop.Helper()
	p.shop.Until("the process has ended", func() any { return p.Ended() }, "true")
	return p.cmd.ProcessState.ExitCode()
}

// Kill crashes the process.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Stop ends the process as an operator would.
func (p *Process) Stop() {
	p.shop.Helper()
	p.Signal(syscall.SIGTERM)
	p.shop.Equal("the exit code after SIGTERM", p.ExitCode(), "0")
}

// Output is what a command printed, and its exit code.
type Output struct {
	Out, Err string
	Code     int
}

// Run runs a command of the product to its end.
func Run(t testing.TB, input string, args ...string) Output {
	t.Helper()
	var out, errs strings.Builder
	cmd := Command(nil, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Dir = strings.NewReader(input), &out, &errs, t.TempDir()
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Output{Out: out.String(), Err: errs.String(), Code: cmd.ProcessState.ExitCode()}
}

// CLI runs a client command against the shop, and fails the test unless it exits with the code.
func (s *Shop) CLI(code int, args ...string) Output {
	s.Helper()
	output := Run(s, "", append(args, "--url="+s.Main.URL, "--token="+AdminToken)...)
	if output.Code != code {
		s.Fatalf("%v exited with %d, not %d:\n%s%s", args, output.Code, code, output.Out, output.Err)
	}
	return output
}
