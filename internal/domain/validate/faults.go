// Package validate owns the checks of text from outside, and the list of faults with which a request is refused.
package validate

import "strings"

// Fault says what is wrong with one field, such as "items[2].quantity".
type Fault struct {
	Field   string
	Problem string
}

// Faults lists every field at fault in one request.
type Faults []Fault

// Add records a problem with a field. It ignores an empty problem, and a problem with the same field as the last fault in the list.
func (f *Faults) Add(field, problem string) {
	repeatsLastField := len(*f) > 0 && (*f)[len(*f)-1].Field == field
	if problem != "" && !repeatsLastField {
		*f = append(*f, Fault{Field: field, Problem: problem})
	}
}

// Err returns the faults as an error, or nil if there are none.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

func (f Faults) Error() string {
	sentences := make([]string, len(f))
	for i, fault := range f {
		sentences[i] = fault.Field + " " + fault.Problem
	}
	return strings.Join(sentences, "; ")
}
