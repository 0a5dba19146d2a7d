package validate

import "fmt"

// MaxNoteLength bounds, in characters, a note or a reason that a person writes.
const MaxNoteLength = 1000

// Prose is Text for what a person types into a field, with a limit in characters and not in bytes. It counts as a browser's
// maxlength does, where an emoji is two characters, so whatever fits the field is accepted. A character takes at most three bytes.
func Prose(text string, maxCharacters int) string {
	length := 0
	for _, character := range text {
		if length++; character > 0xFFFF {
			length++
		}
	}
	if length > maxCharacters {
		return fmt.Sprintf("is longer than the limit of %d characters", maxCharacters)
	}
	return Text(text, len(text))
}
