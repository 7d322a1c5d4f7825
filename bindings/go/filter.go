package ttysieve

// #include "shim.h"
import "C"

import (
	"encoding/json"
	"time"
	"unsafe"
)

// A Filter cuts one stream into labelled pieces, and gives their output.
//
// Only one goroutine at a time may call Next, Expire and Finish. What they return
// stays valid until the next of them, and may be a slice of the chunk. Any goroutine
// may call the other methods.
type Filter struct {
	handle         *handle
	observer       func(Piece)
	output, source []byte
	pieces         []Piece
	names          map[C.uint16_t]string
}

// NewPeek renders an agent's JSON events, and passes every other byte. With("json", true)
// makes it write one JSON object a line instead, in one shape for every agent.
func NewPeek(options ...Option) (*Filter, error) { return newFilter("peek", options) }

// NewReplyFilter takes a terminal's own replies out of what a person typed.
func NewReplyFilter(options ...Option) (*Filter, error) { return newFilter("replies", options) }

// NewQueryScanner takes the queries out of a program's output, so that it can be replayed.
func NewQueryScanner(options ...Option) (*Filter, error) { return newFilter("queries", options) }

// NewUnwrapper gives the lines that a program wrote to a terminal of that width.
func NewUnwrapper(cols int, options ...Option) (*Filter, error) {
	return newFilter("unwrap", append([]Option{With("cols", cols)}, options...))
}

// NewKeys says which keys were pressed, in any keyboard protocol. With("chord", "ctrl-b d")
// takes that chord out of the input, and [Filter.OnPiece] shows when it fires.
func NewKeys(options ...Option) (*Filter, error) { return newFilter("keys", options) }

func newFilter(name string, options []Option) (*Filter, error) {
	h, err := open(name, options)
	if err != nil {
		return nil, err
	}
	return &Filter{handle: h, names: map[C.uint16_t]string{}}, nil
}

func (f *Filter) inner() *handle {
	if f == nil {
		return nil
	}
	return f.handle
}

// OnPiece has each piece shown to observer, before the call that made it returns.
// Set it before the filter is in use.
func (f *Filter) OnPiece(observer func(Piece)) {
	if f != nil {
		f.observer = observer
	}
}

// Next filters a chunk.
func (f *Filter) Next(chunk []byte) ([]byte, error) { return f.step(C.STEP_NEXT, chunk) }

// Timeout says how long to wait for input before calling Expire, if anything waits on time.
func (f *Filter) Timeout() (wait time.Duration, ok bool) { return f.inner().timeout() }

// Expire releases what has waited past its deadline. Call it only when no input is ready.
func (f *Filter) Expire() ([]byte, error) { return f.step(C.STEP_EXPIRE, nil) }

// Finish ends the stream and releases everything. The filter is then ready for another.
func (f *Filter) Finish() ([]byte, error) { return f.step(C.STEP_FINISH, nil) }

// Reset forgets the place in the stream after a gap in it, and drops what is held.
func (f *Filter) Reset() error {
	return f.inner().call(func(id C.ttysieve_handle, _ C.uint64_t) C.ttysieve_status {
		return C.ttysieve_reset(id)
	})
}

// Set changes a setting mid-stream, as [With] does at the start.
func (f *Filter) Set(key string, value any) error { return f.inner().set(key, value) }

// NoteOutput tells a reply filter or keys of the queries in the program's output. Call it
// before you forward the chunk, so that no answer can come first.
func (f *Filter) NoteOutput(chunk []byte) error {
	return f.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		return C.ttysieve_note_output(id, first(chunk), C.size_t(len(chunk)), now)
	})
}

// Summary is how an agent's run went. What its format does not tell is nil.
type Summary struct {
	Dialect *string `json:"dialect"`
	// Outcome is "success", "error" or "unfinished".
	Outcome   string  `json:"outcome"`
	FinalText *string `json:"final_text"`
	SessionID *string `json:"session_id"`
	// Failure says why it failed, such as "auth" or "rate_limit".
	Failure           *string  `json:"failure"`
	FailureText       *string  `json:"failure_text"`
	ToolCalls         *uint64  `json:"tool_calls"`
	ToolErrors        *uint64  `json:"tool_errors"`
	InputTokens       *uint64  `json:"input_tokens"`
	TotalInputTokens  *uint64  `json:"total_input_tokens"`
	CachedInputTokens *uint64  `json:"cached_input_tokens"`
	OutputTokens      *uint64  `json:"output_tokens"`
	CostUSD           *float64 `json:"cost_usd"`
}

// Summary gives peek's summary so far, or that of the stream which has just finished.
func (f *Filter) Summary() (summary Summary, err error) {
	text, err := f.inner().get("summary")
	if err == nil {
		err = json.Unmarshal(text, &summary)
	}
	return summary, err
}

// Unfinished gives an unwrapper's lines that may still change, such as a prompt.
func (f *Filter) Unfinished() ([]string, error) { return f.inner().lines("unfinished") }

// Close frees the filter. One that is dropped is freed when it is collected.
func (f *Filter) Close() error { return f.inner().close() }

func (f *Filter) step(which C.int, chunk []byte) (output []byte, err error) {
	err = f.inner().call(func(id C.ttysieve_handle, now C.uint64_t) C.ttysieve_status {
		batch := C.step(id, which, first(chunk), C.size_t(len(chunk)), now, f.observer != nil)
		output = own(batch.output, chunk, &f.output)
		f.label(id, unsafe.Slice(batch.pieces, batch.count), own(batch.source, chunk, &f.source), output)
		return batch.status
	})
	if err != nil {
		return nil, err
	}
	// The lock is free again, so the observer may ask for the summary.
	for _, piece := range f.pieces {
		f.observer(piece)
	}
	return output, nil
}

// own gives the bytes in Go's memory, which stays safe to read after Close.
func own(span C.span, chunk []byte, buffer *[]byte) []byte {
	if span.data == nil {
		return chunk[span.offset : span.offset+span.len : span.offset+span.len]
	}
	*buffer = append((*buffer)[:0], view(span.data, span.len)...)
	return *buffer
}

func (f *Filter) label(id C.ttysieve_handle, pieces []C.ttysieve_piece, source, output []byte) {
	f.pieces = f.pieces[:0]
	for at, piece := range pieces {
		if f.names[piece.kind] == "" {
			var name C.ttysieve_bytes
			C.ttysieve_kind_name(id, piece.kind, &name)
			f.names[piece.kind] = textOf(name)
		}
		key := ""
		if piece.kind == C.TTYSIEVE_KIND_KEY {
			var name C.ttysieve_bytes
			C.ttysieve_key_name(id, C.size_t(at), &name)
			key = textOf(name)
		}
		f.pieces = append(f.pieces, Piece{
			Kind:         f.names[piece.kind],
			KindNumber:   uint16(piece.kind),
			Part:         Part(piece.part),
			Source:       source[:piece.source_len:piece.source_len],
			Output:       output[:piece.output_len:piece.output_len],
			FromPerson:   piece.flags&C.TTYSIEVE_FROM_PERSON != 0,
			IsReply:      piece.flags&C.TTYSIEVE_IS_REPLY != 0,
			AnswersQuery: piece.flags&C.TTYSIEVE_ANSWERS_QUERY != 0,
			Key:          key,
			IsRelease:    piece.flags&C.TTYSIEVE_IS_RELEASE != 0,
			Chord:        int(piece.flags >> C.TTYSIEVE_CHORD_SHIFT),
		})
		source, output = source[piece.source_len:], output[piece.output_len:]
	}
}
