package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// testCell is the first cell of a table's row, unless that cell is a command.
	testCell     = regexp.MustCompile("(?m)^\\| (`?[A-Z][^|]*) \\|")
	testsOnALine = regexp.MustCompile("^(`\\w+`(?:, `\\w+`)*)(?: \\(`([a-z0-9/]+)`\\))?$")
	testFunction = regexp.MustCompile(`(?m)^func (Test\w+)\(`)
)

func TestEveryNameInTheIndexOfFaultsMatchesATest(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(root, "test/faults/README.md"))
	must(t, err)
	testsByFolder := map[string][]string{}
	for _, cell := range testCell.FindAllStringSubmatch(string(index), -1) {
		if isHeader := cell[1] == "Test" || cell[1] == "Command"; isHeader {
			continue
		}
		for line := range strings.SplitSeq(cell[1], "<br>") {
			found := testsOnALine.FindStringSubmatch(line)
			if found == nil {
				t.Errorf("%q is not a list of names, with or without a folder at its end", line)
				continue
			}
			names, folder := strings.ReplaceAll(found[1], "`", ""), found[2]
			if folder == "" {
				folder = "test/faults"
			}
			if testsByFolder[folder] == nil {
				testsByFolder[folder] = testsIn(t, folder)
			}
			for name := range strings.SplitSeq(names, ", ") {
				if !slices.ContainsFunc(testsByFolder[folder], func(test string) bool { return strings.Contains(test, name) }) {
					t.Errorf("no test in %s has %s in its name", folder, name)
				}
			}
		}
	}
	if len(testsByFolder) == 0 {
		t.Fatal("the index names no test")
	}
}

// testsIn reads the source, so that it also finds the tests behind build tags.
func testsIn(t *testing.T, folder string) (tests []string) {
	files, err := filepath.Glob(filepath.Join(root, folder, "*_test.go"))
	must(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		must(t, err)
		for _, found := range testFunction.FindAllStringSubmatch(string(source), -1) {
			tests = append(tests, found[1])
		}
	}
	return tests
}
