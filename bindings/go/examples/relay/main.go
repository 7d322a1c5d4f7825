// Relay runs a command on a PTY and renders its agent events. It forwards all input,
// and at the end says how much of that a person typed.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"sync/atomic"

	"github.com/creack/pty"
	"golang.org/x/term"
	"ttysieve"
)

// A noter tells a reply filter of the program's queries.
type noter struct{ replies *ttysieve.Filter }

func (n noter) Write(chunk []byte) (int, error) { return len(chunk), n.replies.NoteOutput(chunk) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: relay COMMAND [ARGUMENT]...")
	}
	peek := must(ttysieve.NewPeek())
	replies := must(ttysieve.NewReplyFilter(ttysieve.With("forward_replies", true)))
	var typed atomic.Int64
	replies.OnPiece(func(piece ttysieve.Piece) {
		if piece.FromPerson {
			typed.Add(int64(len(piece.Source)))
		}
	})

	command := exec.Command(os.Args[1], os.Args[2:]...)
	terminal := must(pty.StartWithSize(command, must(pty.GetsizeFull(os.Stdin))))
	saved := must(term.MakeRaw(int(os.Stdin.Fd())))
	go func() { _, _ = io.Copy(ttysieve.NewWriter(terminal, replies), os.Stdin) }()
	// A closed PTY reads as an error.
	_, _ = io.Copy(os.Stdout, ttysieve.NewReader(io.TeeReader(terminal, noter{replies}), peek))

	_ = command.Wait()
	_ = term.Restore(int(os.Stdin.Fd()), saved)
	fmt.Printf("\n%d bytes were typed\n", typed.Load())
	os.Exit(command.ProcessState.ExitCode())
}
