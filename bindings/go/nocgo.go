//go:build !cgo

package ttysieve

// The compiler quotes this text when it refuses the line.
const _ int = "ttysieve needs cgo: set CGO_ENABLED=1 and install a C compiler"
