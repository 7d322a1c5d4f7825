// Package ttysieve filters terminal byte streams, exactly at every split.
//
// A [Filter] renders an agent's events, tells a terminal's replies from typing, takes
// queries out of output, or joins wrapped rows. [NewReader] and [NewWriter] fit one
// into a copy loop. A [Hub] shares one program among many viewers.
package ttysieve

// #cgo pkg-config: ttysieve
// #include <stdlib.h>
// #include <ttysieve.h>
import "C"

import (
	"fmt"
	"runtime"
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

// An Option sets up a new [Filter] or [Hub].
type Option func(*handle) error

// With makes a setting, such as With("json", true). The value is a bool, a number,
// a string, or a [time.Duration] for a setting in milliseconds.
func With(key string, value any) Option {
	return func(h *handle) error { return h.set(key, value) }
}

// WithClock replaces the real clock, as a test may. It must never go back.
func WithClock(now func() time.Duration) Option {
	return func(h *handle) error {
		if now == nil {
			return ErrBadValue
		}
		h.clock = now
		return nil
	}
}

// A handle is what a filter and a hub share. The zero one is closed.
type handle struct {
	// Held for each call, and until what the call lent has been copied.
	mutex sync.Mutex
	id    C.ttysieve_handle
	clock func() time.Duration
}

func open(name string, options []Option) (*handle, error) {
	start, text := time.Now(), C.CString(name)
	defer C.free(unsafe.Pointer(text))
	var id C.ttysieve_handle
	if err := check(C.ttysieve_open(text, &id)); err != nil {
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

func (h *handle) set(key string, value any) error {
	if wait, ok := value.(time.Duration); ok {
		value = wait.Milliseconds()
	}
	name, text := C.CString(key), C.CString(fmt.Sprint(value))
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(text))
	err := h.call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		return C.ttysieve_set(id, name, text)
	})
	if err != nil {
		return fmt.Errorf("%w: %q set to %q", err, key, fmt.Sprint(value))
	}
	return nil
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

func view(data *C.uint8_t, length C.size_t) []byte {
	return unsafe.Slice((*byte)(data), length)
}
