module examples

go 1.22

require (
	github.com/creack/pty v1.1.18
	golang.org/x/term v0.3.0
	ttysieve v0.0.0
)

replace ttysieve => ../
