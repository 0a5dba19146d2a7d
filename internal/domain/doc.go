// Package domain is the root of the business rules. Everything below it is pure: no I/O, clock,
// randomness or goroutines, and no imports from the rest of the module.
package domain
