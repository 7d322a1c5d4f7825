//go:build cgo

package ttysieve

import (
	"errors"
	"io"
	"sync"
	"time"
)

// A Writer filters what is written to it. It owns the deadline timer, so a held Esc
// comes out by itself.
type Writer struct {
	mutex  sync.Mutex
	to     io.Writer
	filter *Filter
	timer  *time.Timer
	// The first failure, which every later call returns.
	err error
}

// NewWriter writes the filter's output to w.
func NewWriter(w io.Writer, filter *Filter) *Writer {
	return &Writer{to: w, filter: filter}
}

// Write filters chunk, and writes the output before it returns.
func (w *Writer) Write(chunk []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.forward(func() ([]byte, error) { return w.filter.Next(chunk) }); w.err != nil {
		return 0, w.err
	}
	return len(chunk), nil
}

// Close ends the stream, and writes what the filter held. It closes neither the filter
// nor the underlying writer.
func (w *Writer) Close() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.forward(w.filter.Finish)
	err := w.err
	w.err = ErrClosed
	return err
}

func (w *Writer) forward(step func() ([]byte, error)) {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	var output []byte
	if w.err == nil {
		output, w.err = step()
	}
	// The wait is counted from after the write, so a slow reader never cuts a sequence.
	wait, isWaiting := w.filter.Timeout()
	if len(output) > 0 {
		_, w.err = w.to.Write(output)
	}
	if isWaiting && w.err == nil {
		var timer *time.Timer
		timer = time.AfterFunc(wait, func() {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			if w.timer == timer {
				w.forward(w.filter.Expire)
			}
		})
		w.timer = timer
	}
}

// NewReader gives the filter's output for r. A goroutine reads r, so that a held Esc
// comes out by itself. After Close, that goroutine ends when it next has output, or
// when r does. What the filter held comes out before an error from r.
func NewReader(r io.Reader, filter *Filter) io.ReadCloser {
	reader, pipe := io.Pipe()
	go func() {
		writer := NewWriter(pipe, filter)
		_, err := io.Copy(writer, r)
		pipe.CloseWithError(errors.Join(err, writer.Close()))
	}()
	return reader
}
