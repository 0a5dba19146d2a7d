package rig

import (
	"bytes"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ordersaga/test/testenv"
)

// Search names the files of the data folder that hold a text, or the tables in a dump of PostgreSQL that do.
// It finds the text in base64 too, as dead letters have it.
func (s *Shop) Search(text string) (found []string) {
	s.Helper()
	holds := func(data []byte) bool {
		return slices.ContainsFunc(spellings(text), func(spelling string) bool { return bytes.Contains(data, []byte(spelling)) })
	}
	if s.Database != "" {
		dump, err := exec.Command(testenv.Tool(s, "pg_dump"), "--data-only", s.Database).Output()
		s.Must(err)
		for table := range bytes.SplitSeq(dump, []byte("\nCOPY ")) {
			if holds(table) {
				found = append(found, string(bytes.Fields(table)[0]))
			}
		}
		return found
	}
	files, err := os.ReadDir(s.Data)
	s.Must(err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(s.Data, file.Name()))
		if s.Must(err); holds(data) {
			found = append(found, file.Name())
		}
	}
	return found
}

// spellings adds the text in base64 at each of its three alignments, less the ends that depend on its neighbours.
func spellings(text string) []string {
	all := []string{text}
	for skipped := range 3 {
		if rest := text[skipped:]; len(rest) >= 6 { // Less would match by chance.
			all = append(all, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	return all
}

// ServicesWith spells the services in whose database Search finds a text, such as "fraud orders".
func (s *Shop) ServicesWith(text string) string {
	s.Helper()
	services := s.Search(text)
	for i, place := range services {
		services[i], _, _ = strings.Cut(place, ".")
	}
	slices.Sort(services)
	return strings.Join(slices.Compact(services), " ")
}
