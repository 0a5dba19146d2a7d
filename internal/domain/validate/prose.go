package validate

import "fmt"

// MaxNoteLength bounds, in characters, a note or a reason that a person writes.
const MaxNoteLength = 1000

// Prose is like Text, but its limit is in characters and not in bytes. It is for text that a person types into a form. It counts like a
// browser's maxlength, where an emoji is two characters, so whatever fits the form's field is accepted. Counted that way, a character
// takes at most three bytes.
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
