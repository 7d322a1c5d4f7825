module examples

go 1.22

require (
	github.com/creack/pty v1.1.18
	github.com/hinshun/vt10x v0.0.0-20220301184237-5011da428d02
	ttysieve v0.0.0
)

replace ttysieve => ../
