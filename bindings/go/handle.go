// Package ttysieve filters terminal byte streams, exactly at every split.
//
// A [Filter] renders an agent's events, tells a terminal's replies from typing, takes
// queries out of output, joins wrapped rows, or finds keys. [NewReader] and [NewWriter]
// fit one into a copy loop. A [Screen] is what a terminal would show, and a [Hub] shares
// one program among many viewers.
package ttysieve

// #cgo pkg-config: ttysieve
// #include <ttysieve.h>
import "C"

import (
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// Error is a reason that a call was refused. Test for one with [errors.Is].
type Error int32

// The reasons.
const (
	ErrClosed        Error = C.TTYSIEVE_BAD_HANDLE
	ErrWrongFilter   Error = C.TTYSIEVE_WRONG_HANDLE
	ErrUnknownName   Error = C.TTYSIEVE_UNKNOWN_NAME
	ErrBadValue      Error = C.TTYSIEVE_BAD_VALUE
	ErrTooLate       Error = C.TTYSIEVE_TOO_LATE
	ErrTimeWentBack  Error = C.TTYSIEVE_TIME_WENT_BACK
	ErrUnknownViewer Error = C.TTYSIEVE_UNKNOWN_VIEWER
	ErrInputFull     Error = C.TTYSIEVE_INPUT_FULL
	ErrInternal      Error = C.TTYSIEVE_INTERNAL_ERROR
	ErrNoScreen      Error = C.TTYSIEVE_NO_SCREEN
)

func (e Error) Error() string {
	return "ttysieve: " + C.GoString(C.ttysieve_status_text(C.ttysieve_status(e)))
}

func check(status C.ttysieve_status) error {
	if status == C.TTYSIEVE_OK {
		return nil
	}
	return Error(status)
}

// A handle is what a filter, a screen and a hub share. The zero one is closed.
type handle struct {
	// Held for each call, and until what the call lent has been copied.
	mutex sync.Mutex
	id    C.ttysieve_handle
	clock func() time.Duration
}

func open(name string, options []Option) (*handle, error) {
	start := time.Now()
	var id C.ttysieve_handle
	if err := check(C.ttysieve_open(cString(name), &id)); err != nil {
		return nil, err
	}
	h := &handle{id: id, clock: func() time.Duration { return time.Since(start) }}
	runtime.SetFinalizer(h, (*handle).close)
	for _, option := range options {
		if err := option(h); err != nil {
			_ = h.close()
			return nil, err
		}
	}
	return h, nil
}

// call runs one call on the handle, and gives it the time.
func (h *handle) call(do func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status) error {
	if h == nil {
		return ErrClosed
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	now := h.clock()
	if now < 0 {
		return ErrTimeWentBack
	}
	return check(do(h.id, C.uint64_t(now.Microseconds())))
}

// fetch copies the bytes that a call lends.
func (h *handle) fetch(do func(C.ttysieve_handle, C.uint64_t, *C.ttysieve_bytes) C.ttysieve_status) (copied []byte, err error) {
	err = h.call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		var lent C.ttysieve_bytes
		status := do(id, now, &lent)
		copied = append(copied, view(lent.data, lent.len)...)
		return status
	})
	return copied, err
}

func (h *handle) get(key string) ([]byte, error) {
	return h.fetch(func(id C.ttysieve_handle, _ C.uint64_t, value *C.ttysieve_bytes) C.ttysieve_status {
		return C.ttysieve_get(id, cString(key), value)
	})
}

func (h *handle) lines(key string) ([]string, error) {
	text, err := h.get(key)
	lines := strings.Split(string(text), "\n")
	return lines[:len(lines)-1], err
}

func (h *handle) timeout() (wait time.Duration, ok bool) {
	_ = h.call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		deadline := C.uint64_t(C.TTYSIEVE_NO_DEADLINE)
		status := C.ttysieve_deadline(id, &deadline)
		if ok = deadline != C.TTYSIEVE_NO_DEADLINE; ok && deadline > now {
			wait = time.Duration(deadline-now) * time.Microsecond
		}
		return status
	})
	return wait, ok
}

func (h *handle) close() error {
	if h == nil {
		return ErrClosed
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	runtime.SetFinalizer(h, nil)
	return check(C.ttysieve_close(h.id))
}

func first(chunk []byte) *C.uint8_t {
	return (*C.uint8_t)(unsafe.SliceData(chunk))
}

// cString is in Go's memory, since the library keeps no argument.
func cString(text string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
}

func textOf(lent C.ttysieve_bytes) string { return string(view(lent.data, lent.len)) }

func view(data *C.uint8_t, length C.size_t) []byte {
	return unsafe.Slice((*byte)(data), length)
}
