package manual_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchor returns the name that GitHub gives to a heading.
func anchor(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestEveryRelativeLinkAndAnchorResolves(t *testing.T) {
	pages, anchors := map[string]string{}, map[string][]string{}
	must(t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		} else if err != nil || filepath.Ext(name) != ".md" {
			return err
		}
		text, err := os.ReadFile(name)
		pages[name] = fencedBlock.ReplaceAllString(string(text), "")
		for _, found := range heading.FindAllStringSubmatch(pages[name], -1) {
			anchors[name] = append(anchors[name], anchor(found[1]))
		}
		return err
	}))
	if len(pages) == 0 {
		t.Fatal("found no Markdown file")
	}
	for name, text := range pages {
		for _, found := range markdownLink.FindAllStringSubmatch(text, -1) {
			if strings.Contains(found[1], "://") {
				continue
			}
			file, fragment, _ := strings.Cut(found[1], "#")
			target := name
			if file != "" {
				target = filepath.Join(filepath.Dir(name), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", name, found[1], err)
			} else if fragment != "" && !slices.Contains(anchors[target], fragment) {
				t.Errorf("%s links to %s, and that page has no such heading", name, found[1])
			}
		}
	}
}
