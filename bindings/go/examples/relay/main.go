// Relay runs a command on a PTY, and shares it with all who connect to a Unix socket, as with
// `socat -,rawer UNIX:SOCKET`. A late viewer sees what an early one sees. Ctrl-B d detaches.
// The PTY is 80 by 24 until a viewer reports its size, as the example `attach_client` does.
package main

import (
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"ttysieve"
)

const (
	chunkLen = 16 << 10
	stall    = 5 * time.Second
)

// Each end has a goroutine that reads and one that writes. They take turns at the hub.
type relay struct {
	turn     *sync.Cond
	hub      *ttysieve.Hub
	terminal *os.File
	timer    *time.Timer
	// Whether each end is still read. A viewer is here until its link is closed.
	isOpen   map[ttysieve.End]bool
	lastSent time.Time
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// change takes a turn, acts on what that did to the hub, and wakes the other goroutines.
func (r *relay) change(act func()) {
	r.turn.L.Lock()
	defer r.turn.L.Unlock()
	act()
	for _, event := range must(r.hub.TakeEvents()) {
		if event.Kind == "chord" {
			r.isOpen[event.Viewer] = false
		}
	}
	cols, rows, _ := r.hub.Size()
	width, height, _ := r.hub.Pixels()
	_ = pty.Setsize(r.terminal, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows), X: uint16(width), Y: uint16(height)})
	if wait, ok := r.hub.Timeout(); ok {
		r.timer.Reset(wait)
	}
	r.turn.Broadcast()
}

func (r *relay) read(end ttysieve.End, from io.Reader) {
	chunk := make([]byte, chunkLen)
	for isOpen := true; isOpen; {
		count, err := from.Read(chunk)
		r.change(func() {
			for r.isOpen[end] && !must(r.hub.Wants(end)) {
				r.turn.Wait()
			}
			if isOpen = r.isOpen[end]; isOpen {
				must(0, r.hub.Feed(end, chunk[:count]))
				isOpen, r.isOpen[end] = err == nil, err == nil
			}
		})
	}
}

// write returns when this end leaves, or the program has ended and all is sent.
func (r *relay) write(end ttysieve.End, to io.Writer) {
	for {
		var data []byte
		r.change(func() {
			for r.isOpen[end] {
				if data = must(r.hub.TakeAtMost(end, chunkLen)); len(data) > 0 || !r.isOpen[ttysieve.Program] {
					r.lastSent = time.Now()
					return
				}
				r.turn.Wait()
			}
		})
		if _, err := to.Write(data); err != nil || len(data) == 0 {
			return
		}
	}
}

func (r *relay) serve(link net.Conn) {
	var viewer ttysieve.End
	var last []byte
	r.change(func() {
		viewer = must(r.hub.Join(ttysieve.ReadWrite))
		r.isOpen[viewer] = true
	})
	go r.read(viewer, link)
	r.write(viewer, link)
	r.change(func() { last, r.isOpen[viewer] = must(r.hub.Leave(viewer)), false })
	_, _ = link.Write(last)
	_ = link.Close()
	r.change(func() { delete(r.isOpen, viewer) })
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: relay SOCKET COMMAND [ARGUMENT]...")
	}
	r := &relay{
		turn:   sync.NewCond(new(sync.Mutex)),
		hub:    must(ttysieve.NewHub(ttysieve.With("chord", "ctrl-b d"))),
		isOpen: map[ttysieve.End]bool{ttysieve.Program: true},
	}
	command := exec.Command(os.Args[2], os.Args[3:]...)
	r.terminal = must(pty.StartWithSize(command, &pty.Winsize{Cols: 80, Rows: 24}))
	r.change(func() {
		r.timer = time.AfterFunc(time.Hour, func() { r.change(func() { must(0, r.hub.Expire()) }) })
	})
	// Only our own user may connect.
	syscall.Umask(0o177)
	listener := must(net.Listen("unix", os.Args[1]))
	endings := make(chan os.Signal, 1)
	signal.Notify(endings, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		ending := <-endings
		_ = listener.Close()
		os.Exit(128 + int(ending.(syscall.Signal)))
	}()
	go func() {
		for link, err := listener.Accept(); err == nil; link, err = listener.Accept() {
			go r.serve(link)
		}
	}()
	go r.write(ttysieve.Program, r.terminal)
	r.read(ttysieve.Program, r.terminal)

	_ = listener.Close()
	// The last output goes on for as long as some viewer takes it.
	r.change(func() { r.lastSent = time.Now() })
	for isSending := true; isSending; time.Sleep(10 * time.Millisecond) {
		r.change(func() { isSending = len(r.isOpen) > 1 && time.Since(r.lastSent) < stall })
	}
	_ = command.Wait()
	if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(command.ProcessState.ExitCode())
}
