package ttysieve

// A Piece is a labelled stretch of a stream. Copy its bytes if you keep them.
type Piece struct {
	// Kind names what it is, such as "typed" or "cursor_position". A query has the
	// kind of the reply that it asks for.
	Kind string
	// KindNumber is the same as a number, which no release changes.
	KindNumber uint16
	// Part says how much of one thing it is.
	Part Part
	// Source is the input that it accounts for, and Output is what to write for it.
	Source, Output []byte
	// FromPerson says that a person typed, clicked or pasted it.
	FromPerson bool
	// IsReply says that it is the terminal's own reply or report.
	IsReply bool
	// AnswersQuery says that it answers a query given to [Filter.NoteOutput].
	AnswersQuery bool
	// Key names a piece of the kind "key", such as "ctrl-b". The kind "held" is a
	// key that may be part of a chord, and comes again if it is not.
	Key string
	// IsRelease says that this key came up. Only kitty's keyboard protocol tells.
	IsRelease bool
	// Chord says which chord a piece of the kind "chord" is, counted from 0.
	Chord int
}

// Part says whether a piece is a whole thing, or which fragment of one it is.
type Part uint16

const (
	// Run is some bytes with no edges of their own. Neighbouring runs of one kind merge.
	Run Part = iota
	// Whole is all of one thing.
	Whole
	// First is the start of one thing.
	First
	// Middle is more of it.
	Middle
	// Last is its end, and has its exact kind.
	Last
	// CutOff says that it stopped short of a proper end.
	CutOff
)
