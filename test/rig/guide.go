package rig

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"ordersaga/test/testenv"
)

var (
	// guideBlock is a block of commands, and the block of their output if one follows at once.
	guideBlock   = regexp.MustCompile("(?s)```sh\n(.*?)\n```(?:\n```text\n(.*?)\n```)?")
	guideAddress = regexp.MustCompile(`127\.0\.0\.1:\d+`)
)

const usualAddress = "127.0.0.1:6080"

// reader follows a page of the docs in an empty folder, with free ports in place of the page's.
type reader struct {
	*testing.T
	folder string
	env    []string
	// addresses has the one that stands in for each of the page's.
	addresses map[string]string
	// stops has, by address, what ends the server there.
	stops map[string]func()
}

// FollowGuide runs the shell blocks of a page of docs/. Each must succeed. Where a text block follows, its lines must
// be in the output of the block's last command, word by word and in order, with … for any text. That command
// is repeated until they are. A block that ends in "# leave it running" is a server, which takes the place of an earlier server
// at its address. The edits are pairs of a text that the page must have and its replacement.
func FollowGuide(t *testing.T, page string, edits ...string) {
	root, _ := filepath.Abs("../..") // It fails only without a working directory, which the next line then says.
	text, err := os.ReadFile(filepath.Join(root, "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	testenv.Tool(t, "curl")
	r := newReader(t)
	local := guideAddress.ReplaceAllStringFunc(strings.ReplaceAll(string(text), "go run ./", "go -C "+root+" run ./"), r.address)
	for edit := range slices.Chunk(edits, 2) {
		original := guideAddress.ReplaceAllStringFunc(strings.ReplaceAll(edit[0], "go run ./", "go -C "+root+" run ./"), r.address)
		if !strings.Contains(local, original) {
			t.Fatalf("%s does not have %q", page, edit[0])
		}
		local = strings.ReplaceAll(local, original, edit[1])
	}
	blocks := guideBlock.FindAllStringSubmatch(local, -1)
	if len(blocks) == 0 {
		t.Fatalf("%s has no commands", page)
	}
	for _, block := range blocks {
		if strings.HasSuffix(block[1], "# leave it running") {
			r.serve(block[1])
		} else {
			r.run(block[1], block[2])
		}
	}
}

// StartStorefront runs the storefront's one command on free ports, and returns the URLs of the storefront and of its ordersaga.
func StartStorefront(t *testing.T) (shop, api string) {
	script, _ := filepath.Abs("../../examples/storefront/run") // It fails only without a working directory, and the script then fails too.
	r := newReader(t)
	// The script compiles ordersaga. On a cold cache that can take longer than a server may take to start, so the cache is filled first.
	r.run(fmt.Sprintf("go -C %q/../.. build ./cmd/ordersaga ./examples/...", filepath.Dir(script)), "")
	r.serve(fmt.Sprintf("SHOP=%s API=%s PROVIDER=%s %s", r.address("shop"), r.address("api"), r.address("provider"), script))
	return "http://" + r.address("shop"), "http://" + r.address("api")
}

func newReader(t *testing.T) *reader {
	r, product := &reader{T: t, folder: t.TempDir(), addresses: map[string]string{}, stops: map[string]func(){}}, Command(nil)
	if err := os.Symlink(product.Path, filepath.Join(r.folder, "ordersaga")); err != nil {
		t.Fatal(err)
	}
	r.env = slices.Concat(product.Env, []string{
		"PATH=" + r.folder + ":" + os.Getenv("PATH"),
		"ORDERSAGA_LISTEN=" + r.address(usualAddress), "ORDERSAGA_URL=http://" + r.address(usualAddress),
	})
	return r
}

func (r *reader) address(inPage string) string {
	if r.addresses[inPage] == "" {
		r.addresses[inPage] = testenv.FreeAddress(r)
	}
	return r.addresses[inPage]
}

// shell carries variables from one block to the next.
func (r *reader) shell(commands string) *exec.Cmd {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", "touch .variables; . ./.variables; set -a\n"+commands+"\nexport -p >.variables")
	cmd.Dir, cmd.Env = r.folder, r.env
	return cmd
}

func (r *reader) serve(command string) {
	cmd, address := r.shell(command), r.address(usualAddress)
	if !strings.HasPrefix(command, "ordersaga ") {
		address = guideAddress.FindString(command)
	} else if _, own, found := strings.Cut(command, "--listen "); found {
		address = guideAddress.FindString(own)
	}
	if stop := r.stops[address]; stop != nil {
		stop()
	}
	cmd.Stderr = r.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	r.stops[address] = sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It fails only if the server has ended, which other commands have then shown.
		_ = cmd.Wait()
		testenv.Eventually(r, func() error { // The shell may end a moment before the server that it started.
			if connection, err := net.Dial("tcp", address); err == nil {
				return errors.Join(errors.New(address+" still answers"), connection.Close())
			}
			return nil
		})
	})
	r.Cleanup(r.stops[address])
	testenv.Eventually(r, func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
		return connection.Close()
	})
}

func (r *reader) run(commands, expected string) {
	var words []string
	for word := range strings.FieldsSeq(expected) {
		words = append(words, strings.ReplaceAll(regexp.QuoteMeta(word), "…", ".*"))
	}
	pattern := regexp.MustCompile("(?s)" + strings.Join(words, ".*"))
	testenv.Eventually(r, func() error {
		output, err := r.shell(commands).CombinedOutput()
		if err != nil {
			r.Fatalf("%s\n%s%v", commands, output, err)
		}
		if commands = commands[strings.LastIndex(commands, "\n")+1:]; !pattern.Match(output) {
			return fmt.Errorf("%s printed\n%s\nand the page says\n%s", commands, output, expected)
		}
		return nil
	})
}
