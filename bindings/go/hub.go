package ttysieve

// #include <ttysieve.h>
import "C"

import (
	"encoding/json"
	"math"
	"time"
)

// A Hub shares one program among viewers that come and go. It does no I/O: feed it
// what you read, and write what is pending. Any goroutine may use it.
type Hub struct{ handle *handle }

// An End is one of a hub's viewers, or its [Program]. The zero End is neither, so a missed
// lookup in a map gives [ErrUnknownViewer].
type End uint64

// Program is the end of a hub that the viewers share.
const Program End = math.MaxUint64

// number swaps the two, since in C it is 0 that stands for the program.
func (e End) number() C.uint64_t {
	switch e {
	case Program:
		return C.TTYSIEVE_PROGRAM
	case 0:
		return math.MaxUint64
	}
	return C.uint64_t(e)
}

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

// Join adds a viewer. Its first bytes draw the screen, so resize it before you take any.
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
		return C.ttysieve_hub_leave(id, viewer.number(), now, last)
	})
}

// Feed takes a chunk that was read from one end. After [ErrInputFull], offer it again
// once the program has been sent something.
func (h *Hub) Feed(from End, chunk []byte) error {
	return h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_feed(id, from.number(), first(chunk), C.size_t(len(chunk)), now)
	})
}

// Take gives what is due to one end, and counts it as sent. Call it when that end can be
// written to. With "fitted_viewers" it stops where [Hub.SizeFor] changes.
func (h *Hub) Take(to End) ([]byte, error) { return h.TakeAtMost(to, math.MaxInt) }

// TakeAtMost is [Hub.Take] for up to limit bytes.
func (h *Hub) TakeAtMost(to End, limit int) ([]byte, error) {
	if limit < 0 {
		return nil, ErrBadValue
	}
	return h.inner().fetch(func(id C.ttysieve_handle, now C.uint64_t, taken *C.ttysieve_bytes) C.ttysieve_status {
		return C.ttysieve_hub_take(id, to.number(), C.size_t(limit), now, taken)
	})
}

// Wants says whether to go on reading from one end. This holds the program to the pace of
// the quickest viewer that may type.
func (h *Hub) Wants(from End) (bool, error) {
	var isWanted C.uint32_t
	err := h.inner().call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_wants(id, from.number(), &isWanted)
	})
	return isWanted != 0, err
}

// Lag says how many bytes of output a viewer is behind.
func (h *Hub) Lag(viewer End) (uint64, error) {
	var lag C.uint64_t
	err := h.inner().call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_lag(id, viewer.number(), &lag)
	})
	return uint64(lag), err
}

// Away notes that a viewer's link has dropped. It holds up no one, and has no say.
func (h *Hub) Away(viewer End) error {
	return h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_away(id, viewer.number(), now)
	})
}

// Resume goes on with a viewer whose terminal has received that many bytes since it joined.
func (h *Hub) Resume(viewer End, received uint64) error {
	return h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_resume(id, viewer.number(), C.uint64_t(received), now)
	})
}

// Resize sets a viewer's size.
func (h *Hub) Resize(viewer End, cols, rows int) error {
	if uint(cols|rows) > math.MaxUint16 {
		return ErrBadValue
	}
	return h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_resize(id, viewer.number(), C.uint16_t(cols), C.uint16_t(rows), now)
	})
}

// ResizeWithPixels sets a viewer's size, with its window's width and height.
func (h *Hub) ResizeWithPixels(viewer End, cols, rows, width, height int) error {
	if uint(cols|rows|width|height) > math.MaxUint16 {
		return ErrBadValue
	}
	return h.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_hub_resize_with_pixels(id, viewer.number(),
			C.uint16_t(cols), C.uint16_t(rows), C.uint16_t(width), C.uint16_t(height), now)
	})
}

// Size is what the program's terminal should have. It may change when a viewer is
// resized, types or leaves.
func (h *Hub) Size() (cols, rows int, err error) {
	return h.pair(func(id C.ttysieve_handle, x, y *C.uint16_t) C.ttysieve_status {
		return C.ttysieve_hub_size(id, x, y)
	})
}

// Pixels is the same in pixels, or zeros if no viewer has told.
func (h *Hub) Pixels() (width, height int, err error) {
	return h.pair(func(id C.ttysieve_handle, x, y *C.uint16_t) C.ttysieve_status {
		return C.ttysieve_hub_pixels(id, x, y)
	})
}

// SizeFor is the size that a viewer's next bytes are for. With "fitted_viewers", give its
// terminal that size before them.
func (h *Hub) SizeFor(viewer End) (cols, rows int, err error) {
	return h.pair(func(id C.ttysieve_handle, x, y *C.uint16_t) C.ttysieve_status {
		return C.ttysieve_hub_size_for(id, viewer.number(), x, y)
	})
}

func (h *Hub) pair(do func(id C.ttysieve_handle, x, y *C.uint16_t) C.ttysieve_status) (int, int, error) {
	var x, y C.uint16_t
	err := h.inner().call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status { return do(id, &x, &y) })
	return int(x), int(y), err
}

// Screen reads what the program shows. With "history_len" only the modes and the title are
// known, and the other calls give [ErrNoScreen].
func (h *Hub) Screen() ScreenView { return ScreenView{h.inner()} }

// An Event is something that a hub noticed. Later releases may add kinds.
//
//   - "typed": a person typed on Viewer.
//   - "chord": Viewer pressed Chord, counted from 0.
//   - "skipped": Viewer missed Count bytes, and was drawn afresh.
//   - "title", "folder": it is now Text.
//   - "progress": it has a State and a Percent.
//   - "status": the program is in State, and Text is its whole record.
//   - "bell", and "notification" with a Title and a Text.
//   - "command_end": a marked command ended, with a Status if it told one.
//   - "lost": Count events were dropped, because nobody took them.
type Event struct {
	Kind               string
	Viewer             End
	Chord, Percent     int
	Count              uint64
	Text, Title, State string
	Status             *int
}

// TakeEvents gives what the hub has noticed since the last such call.
func (h *Hub) TakeEvents() (events []Event, err error) {
	text, err := h.inner().get("events")
	if err == nil {
		err = json.Unmarshal(text, &events)
	}
	return events, err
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
