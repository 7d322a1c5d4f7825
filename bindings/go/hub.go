package ttysieve

// #include <ttysieve.h>
import "C"

import (
	"math"
	"time"
)

// A Hub shares one program among viewers that come and go. It does no I/O: feed it
// what you read, and write what is pending. Any goroutine may use it.
type Hub struct{ handle *handle }

// An End is one of a hub's viewers, or its [Program].
type End uint64

// Program is the end of a hub that the viewers share.
const Program End = C.TTYSIEVE_PROGRAM

// Access is what a viewer may do.
type Access uint32

const (
	// ReadWrite is a viewer that types, and whose terminal may answer queries.
	ReadWrite Access = C.TTYSIEVE_READ_WRITE
	// ReadOnly is a viewer that only watches.
	ReadOnly Access = C.TTYSIEVE_READ_ONLY
)

// NewHub makes a hub with no viewer.
func NewHub(options ...Option) (*Hub, error) {
	h, err := open("hub", options)
	if err != nil {
		return nil, err
	}
	return &Hub{h}, nil
}

func (h *Hub) inner() *handle {
	if h == nil {
		return nil
	}
	return h.handle
}

// Join adds a viewer. Its first pending bytes are the history.
func (h *Hub) Join(access Access) (End, error) {
	var viewer C.uint64_t
	err := h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_join(id, C.uint32_t(access), now, &viewer)
	})
	return End(viewer), err
}

// Leave removes a viewer, and gives the last bytes for it, which put its terminal back.
func (h *Hub) Leave(viewer End) ([]byte, error) {
	return h.inner().fetch(func(id C.ttysieve_handle, now C.uint64_t, last *C.ttysieve_bytes) C.ttysieve_status {
		return C.ttysieve_hub_leave(id, C.uint64_t(viewer), now, last)
	})
}

// Feed takes a chunk that was read from one end. After [ErrInputFull], offer it again
// once the program has been sent something.
func (h *Hub) Feed(from End, chunk []byte) error {
	return h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_feed(id, C.uint64_t(from), first(chunk), C.size_t(len(chunk)), now)
	})
}

// Take gives the next bytes to write to one end, and counts them as sent. Call it
// when that end can be written to, and until it gives none.
func (h *Hub) Take(to End) (taken []byte, err error) {
	err = h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		var pending C.ttysieve_bytes
		if status := C.ttysieve_hub_pending(id, C.uint64_t(to), &pending); status != C.TTYSIEVE_OK {
			return status
		}
		taken = append(taken, view(pending.data, pending.len)...)
		return C.ttysieve_hub_sent(id, C.uint64_t(to), pending.len, now)
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

// Resize sets a viewer's size.
func (h *Hub) Resize(viewer End, cols, rows int) error {
	if min(cols, rows) < 0 || max(cols, rows) > math.MaxUint16 {
		return ErrBadValue
	}
	return h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_resize(id, C.uint64_t(viewer), C.uint16_t(cols), C.uint16_t(rows), now)
	})
}

// Size is what the program's terminal should have. It may change when a viewer is
// resized, types or leaves.
func (h *Hub) Size() (cols, rows int, err error) {
	var across, down C.uint16_t
	err = h.inner().call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_size(id, &across, &down)
	})
	return int(across), int(down), err
}

// Timeout says how long to wait for input before calling Expire, if anything waits on time.
func (h *Hub) Timeout() (wait time.Duration, ok bool) { return h.inner().timeout() }

// Expire acts on what has waited past its deadline. Take what is pending afterwards.
func (h *Hub) Expire() error {
	_, err := h.inner().fetch(func(id C.ttysieve_handle, now C.uint64_t, none *C.ttysieve_bytes) C.ttysieve_status {
		return C.ttysieve_expire(id, now, none, nil)
	})
	return err
}

// Set changes a setting mid-stream, as [With] does at the start.
func (h *Hub) Set(key string, value any) error { return h.inner().set(key, value) }

// Close frees the hub. One that is dropped is freed when it is collected.
func (h *Hub) Close() error { return h.inner().close() }
