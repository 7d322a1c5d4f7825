package ttysieve

// #include <ttysieve.h>
import "C"

import (
	"fmt"
	"image/color"
	"strings"
	"time"
)

// An Option sets up a new [Filter], [Screen] or [Hub].
type Option func(*handle) error

// With makes a setting, such as With("json", true). The value is a bool, a number or a
// string, a [time.Duration] for a setting in milliseconds, or a [color.Color]. A []string
// makes the setting once for each.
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

func (h *handle) set(key string, value any) error {
	text := fmt.Sprint(value)
	switch value := value.(type) {
	case []string:
		for _, each := range value {
			if err := h.set(key, each); err != nil {
				return err
			}
		}
		return nil
	case []byte:
		text = string(value)
	case color.Color:
		rgb := color.NRGBAModel.Convert(value).(color.NRGBA)
		text = fmt.Sprintf("#%02x%02x%02x", rgb.R, rgb.G, rgb.B)
	case time.Duration:
		if !strings.HasSuffix(key, "_ms") {
			return fmt.Errorf("%w: %q is no time, and cannot be %v", ErrBadValue, key, value)
		}
		text = fmt.Sprint(value.Milliseconds())
	}
	if strings.Contains(key+text, "\x00") {
		return fmt.Errorf("%w: %q set to %q, which holds a NUL", ErrBadValue, key, text)
	}
	return h.advised(fmt.Sprintf("%q set to %q", key, text), func(id C.ttysieve_handle) C.ttysieve_status {
		return C.ttysieve_set(id, cString(key), cString(text))
	})
}

// advised runs a call, and adds to its error what would fit.
func (h *handle) advised(place string, do func(C.ttysieve_handle) C.ttysieve_status) error {
	var advice string
	err := h.call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		status := do(id)
		var lent C.ttysieve_bytes
		if status != C.TTYSIEVE_OK && C.ttysieve_get(id, cString("advice"), &lent) == C.TTYSIEVE_OK {
			advice = textOf(lent)
		}
		return status
	})
	if err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSuffix(place+": "+advice, ": "))
	}
	return nil
}
