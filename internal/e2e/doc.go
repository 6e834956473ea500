// Package e2e holds the tests that run the built program, in a real Chrome,
// against the stand-in sites. It also holds the benchmark and the soak.
package e2e
