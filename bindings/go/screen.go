package ttysieve

// #include <ttysieve.h>
import "C"

import (
	"fmt"
	"image/color"
	"strings"
	"unsafe"
)

// A Screen is what a terminal would show for a program's output. Any goroutine may use it.
type Screen struct{ ScreenView }

// A ScreenView reads a [Screen], or that of a [Hub].
type ScreenView struct{ handle *handle }

// NewScreen makes a blank screen. It keeps rows that scroll off only With("scrollback", rows).
func NewScreen(cols, rows int, options ...Option) (*Screen, error) {
	h, err := open("screen", append([]Option{With("size", fmt.Sprint(cols, "x", rows))}, options...))
	if err != nil {
		return nil, err
	}
	return &Screen{ScreenView{h}}, nil
}

// Write paints a chunk of the output.
func (s *Screen) Write(chunk []byte) (int, error) {
	if s.handle == nil {
		return 0, ErrClosed
	}
	// This does without handle.call, which reads the clock: most chunks are small.
	s.handle.mutex.Lock()
	defer s.handle.mutex.Unlock()
	if err := check(C.ttysieve_screen_feed(s.handle.id, first(chunk), C.size_t(len(chunk)))); err != nil {
		return 0, err
	}
	return len(chunk), nil
}

// Resize changes the size, and wraps the lines anew.
func (s *Screen) Resize(cols, rows int) error {
	return s.handle.set("size", fmt.Sprint(cols, "x", rows))
}

// Watch searches all that the screen shows now or later, however soon it is erased.
func (s *Screen) Watch(pattern string, flags SearchFlags) error {
	return s.search(pattern, func(id C.ttysieve_handle) C.ttysieve_status {
		return C.ttysieve_screen_watch(id, cString(pattern), C.uint32_t(flags))
	})
}

// Found gives the first match so far of what Watch was last given, or nil.
func (s *Screen) Found() (found *Found, err error) {
	err = s.handle.call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		var match C.ttysieve_match
		status := C.ttysieve_screen_found(id, &match)
		found = foundOf(match)
		return status
	})
	return found, err
}

// Close frees the screen. One that is dropped is freed when it is collected.
func (s *Screen) Close() error { return s.handle.close() }

// State is a screen's size, its cursor counted from 0, and which screen is showing.
type State struct {
	Cols, Rows, CursorCol, CursorRow int
	IsCursorVisible, IsAlternate     bool
}

// State gives the state at one moment.
func (v ScreenView) State() (State, error) {
	n, err := v.numbers("cols", "rows", "cursor_col", "cursor_row", "cursor_visible", "alternate")
	return State{n[0], n[1], n[2], n[3], n[4] != 0, n[5] != 0}, err
}

// HasMode says whether a private mode is on, such as 2004 for bracketed paste.
func (v ScreenView) HasMode(mode int) (bool, error) {
	n, err := v.numbers(fmt.Sprint("mode_", mode))
	return n[0] != 0, err
}

// KeyboardFlags gives the flags of kitty's keyboard protocol that the program has set.
func (v ScreenView) KeyboardFlags() (int, error) {
	n, err := v.numbers("keyboard_flags")
	return n[0], err
}

func (v ScreenView) numbers(keys ...string) ([]int, error) {
	numbers := make([]int, len(keys))
	return numbers, v.handle.call(func(id C.ttysieve_handle, _ C.uint64_t) (status C.ttysieve_status) {
		for at, key := range keys {
			var number C.int64_t
			if status = C.ttysieve_screen_number(id, cString(key), &number); status != C.TTYSIEVE_OK {
				break
			}
			numbers[at] = int(number)
		}
		return status
	})
}

// Title gives the title that the program set, if any.
func (v ScreenView) Title() (string, error) {
	title, err := v.handle.get("title")
	return string(title), err
}

// Rows gives the text of each row in the viewport.
func (v ScreenView) Rows() ([]string, error) { return v.handle.lines("rows") }

// Scrollback gives the text of each row that has scrolled off, oldest first.
func (v ScreenView) Scrollback() ([]string, error) { return v.handle.lines("scrollback") }

// Lines gives the scrollback and the viewport, with wrapped rows joined.
func (v ScreenView) Lines() ([]string, error) { return v.handle.lines("lines") }

// Draw gives the bytes that put a terminal of this size, or a new Screen, into this state.
func (v ScreenView) Draw() ([]byte, error) { return v.handle.get("draw") }

// Leave gives the bytes that undo the program's modes, for a terminal that stops showing it.
func (v ScreenView) Leave() ([]byte, error) { return v.handle.get("leave") }

// Snapshot gives the screen as JSON, with the program's folder, progress and status.
func (v ScreenView) Snapshot() ([]byte, error) { return v.handle.get("snapshot") }

// SizeReport gives the bytes that a hub takes, among a viewer's keys, as a resize to this size.
func (v ScreenView) SizeReport() ([]byte, error) { return v.handle.get("size_report") }

// SearchFlags say how to read a pattern. With none, it is plain text.
type SearchFlags uint32

const (
	// Regex is a pattern in the syntax of Rust's regex crate.
	Regex SearchFlags = C.TTYSIEVE_REGEX
	// Loose ignores white space at row breaks, for programs that wrap their own words.
	Loose SearchFlags = C.TTYSIEVE_LOOSE
)

// Found is a match, the line in which it starts, and its first cell.
type Found struct {
	Text, Line string
	Row, Col   int
}

// Find searches the screen as it stands, across wraps and in the scrollback. It gives nil
// if nothing matches.
func (v ScreenView) Find(pattern string, flags SearchFlags) (found *Found, err error) {
	err = v.search(pattern, func(id C.ttysieve_handle) C.ttysieve_status {
		var match C.ttysieve_match
		status := C.ttysieve_screen_find(id, cString(pattern), C.uint32_t(flags), &match)
		found = foundOf(match)
		return status
	})
	return found, err
}

func (v ScreenView) search(pattern string, do func(C.ttysieve_handle) C.ttysieve_status) error {
	if strings.Contains(pattern, "\x00") {
		return fmt.Errorf("%w: the pattern %q holds a NUL", ErrBadValue, pattern)
	}
	return v.handle.advised(fmt.Sprintf("the pattern %q", pattern), do)
}

func foundOf(match C.ttysieve_match) *Found {
	if match.is_found == 0 {
		return nil
	}
	return &Found{textOf(match.text), textOf(match.line), int(match.row), int(match.col)}
}

// A Cell is one character on a screen, and how it looks.
type Cell struct {
	// Text is the character with any that combine with it, and Link is the address that it has.
	Text, Link string
	// Col is its column from 0, and Width is how many it takes.
	Col, Width                             int
	Foreground, Background, UnderlineColor Color
	Attributes                             Attributes
	// Underline is "", "single", "double", "curly", "dotted" or "dashed".
	Underline string
	// Zone is "output", "prompt" or "input", as the shell marked it.
	Zone string
}

// A Color is a cell's colour. The zero one is the terminal's own.
type Color uint32

// Palette gives its place in the palette, if it has one.
func (c Color) Palette() (index uint8, ok bool) { return uint8(c), c&C.TTYSIEVE_COLOR_PALETTE != 0 }

// RGB gives it as red, green and blue, if the program did.
func (c Color) RGB() (rgb color.RGBA, ok bool) {
	return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xff}, c&C.TTYSIEVE_COLOR_RGB != 0
}

// Attributes is a set of the constants below.
type Attributes uint32

// The attributes of a cell.
const (
	Bold      Attributes = C.TTYSIEVE_BOLD
	Dim       Attributes = C.TTYSIEVE_DIM
	Italic    Attributes = C.TTYSIEVE_ITALIC
	Blinking  Attributes = C.TTYSIEVE_BLINKING
	Inverse   Attributes = C.TTYSIEVE_INVERSE
	Hidden    Attributes = C.TTYSIEVE_HIDDEN
	Struck    Attributes = C.TTYSIEVE_STRUCK
	Overlined Attributes = C.TTYSIEVE_OVERLINED
)

// Cells gives the cells of a row. Row 0 is the viewport's top, and rows of scrollback are negative.
func (v ScreenView) Cells(row int) (cells []Cell, err error) {
	if row != int(int32(row)) {
		return nil, ErrBadValue
	}
	err = v.handle.call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		var lent C.ttysieve_cells
		status := C.ttysieve_screen_cells(id, C.int32_t(row), &lent)
		text := textOf(lent.text)
		for _, cell := range unsafe.Slice(lent.data, lent.len) {
			cells = append(cells, Cell{
				Text:           text[cell.text_at:][:cell.text_len],
				Link:           text[cell.link_at:][:cell.link_len],
				Col:            int(cell.col),
				Width:          int(cell.width),
				Foreground:     Color(cell.foreground),
				Background:     Color(cell.background),
				UnderlineColor: Color(cell.underline_color),
				Attributes:     Attributes(cell.attributes),
				Underline:      []string{"", "single", "double", "curly", "dotted", "dashed"}[cell.underline],
				Zone:           []string{"output", "prompt", "input"}[cell.zone],
			})
		}
		return status
	})
	return cells, err
}
