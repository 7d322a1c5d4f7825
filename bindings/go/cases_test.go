package ttysieve

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func word(bytes []byte) string {
	if len(bytes) == 0 {
		return "-"
	}
	return hex.EncodeToString(bytes)
}

// A player runs the shared cases in chunks of one size, and says each line back as it finds it.
type player struct {
	chunkLen, longest int
	now               time.Duration
	filter            *Filter
	hub               *Hub
	screen            *Screen
	view              ScreenView
	items             []Piece
	presses           string
}

func (p *player) merge(piece Piece) {
	switch {
	case piece.IsRelease:
		p.presses += piece.Key + "^,"
	case piece.Kind == "key":
		p.presses += piece.Key + ","
	case piece.Kind == "chord":
		p.presses += fmt.Sprint(piece.Chord, ",")
	}
	last := len(p.items) - 1
	isSameRun := last >= 0 && piece.Part == Run && p.items[last].Part == Run && p.items[last].Kind == piece.Kind
	var before Piece
	if isSameRun || last >= 0 && p.items[last].Part == First {
		before, p.items = p.items[last], p.items[:last]
	}
	piece.Source, piece.Output = append(before.Source, piece.Source...), append(before.Output, piece.Output...)
	piece.Part = []Part{Run, Whole, First, First, Whole, CutOff}[piece.Part]
	p.items = append(p.items, piece)
}

func (p *player) feed(text string, take func([]byte) error) {
	bytes := must(hex.DecodeString(text))
	p.longest = max(p.longest, len(bytes))
	for at := 0; at < len(bytes); at += p.chunkLen {
		must(0, take(bytes[at:min(at+p.chunkLen, len(bytes))]))
	}
}

func (p *player) get(key string) []byte {
	lines := map[string]func() ([]string, error){"rows": p.view.Rows, "scrollback": p.view.Scrollback, "lines": p.view.Lines}
	switch key {
	case "summary":
		return must(p.filter.handle.get(key))
	case "draw":
		return must(p.view.Draw())
	case "leave":
		return must(p.view.Leave())
	case "snapshot":
		return must(p.view.Snapshot())
	case "size_report":
		return must(p.view.SizeReport())
	case "title":
		return []byte(must(p.view.Title()))
	}
	return []byte(strings.Join(append(must(lines[key]()), ""), "\n"))
}

// list writes values as the cases do.
func list(values ...any) string {
	var words []string
	for _, value := range values {
		switch it := value.(type) {
		case []byte:
			value = word(it)
		case bool:
			value = map[bool]int{true: 1}[it]
		case *Found:
			if value = "-"; it != nil {
				value = list(it.Row, it.Col, []byte(it.Text), []byte(it.Line))
			}
		case Color:
			if index, ok := it.Palette(); ok {
				value = index
			} else if rgb, ok := it.RGB(); ok {
				value = "#" + word([]byte{rgb.R, rgb.G, rgb.B})
			} else {
				value = "-"
			}
		}
		words = append(words, fmt.Sprint(value))
	}
	return strings.Join(words, ",")
}

func (p *player) play(w []string) string {
	number := func(at int) int { return must(strconv.Atoi(w[at])) }
	end := func() End {
		if number(1) == 0 {
			return Program
		}
		return End(number(1))
	}
	text := func(at int) string { return string(must(hex.DecodeString(w[at]))) }
	ending := func(last string) string { return strings.Join(w[:len(w)-1], " ") + " " + last }
	switch w[0] {
	case "case":
		if len(p.items) > 0 {
			return "an item too many"
		}
		_, _, p.now, p.presses = p.filter.Close(), p.hub.Close(), 0, ""
		clock := WithClock(func() time.Duration { return p.now })
		if p.filter, p.hub = nil, nil; w[2] == "hub" {
			p.hub = must(NewHub(clock))
			p.view = p.hub.Screen()
		} else if w[2] == "screen" {
			p.screen = must(NewScreen(80, 24))
			p.view = p.screen.ScreenView
		} else {
			p.filter = must(newFilter(w[2], []Option{clock}))
			p.filter.OnPiece(p.merge)
		}
	case "set":
		if value := strings.Join(w[2:], " "); p.filter != nil {
			must(0, p.filter.Set(w[1], value))
		} else {
			must(0, With(w[1], value)(p.view.handle))
		}
	case "note":
		p.feed(w[1], p.filter.NoteOutput)
	case "input":
		p.feed(w[1], func(chunk []byte) error { _, err := p.filter.Next(chunk); return err })
		must(p.filter.Finish())
	case "item":
		item := p.items[0]
		p.items = p.items[1:]
		part := []string{Run: "run", Whole: "whole", CutOff: "cut_off"}[item.Part]
		return fmt.Sprint("item ", item.KindNumber, " ", item.Kind, " ", part, " ", word(item.Source), " ", word(item.Output))
	case "get":
		return "get " + w[1] + " " + word(p.get(w[1]))
	case "presses":
		return ending(p.presses)
	case "paint":
		p.feed(w[1], func(chunk []byte) error { return failure(p.screen.Write(chunk)) })
	case "fit":
		must(0, p.screen.Resize(number(1), number(2)))
	case "state":
		s := must(p.view.State())
		return ending(list(s.Cols, s.Rows, s.CursorCol, s.CursorRow, s.IsCursorVisible, s.IsAlternate, must(p.view.HasMode(2004)), must(p.view.KeyboardFlags())))
	case "cell":
		c := must(p.view.Cells(number(1)))[number(2)]
		return ending(list([]byte(c.Text), c.Col, c.Width, c.Foreground, c.Background, c.UnderlineColor,
			c.Attributes, cmp.Or(c.Underline, "none"), c.Zone, []byte(c.Link)))
	case "find":
		return ending(list(must(p.view.Find(text(2), SearchFlags(number(1))))))
	case "watch":
		must(0, p.screen.Watch(text(2), SearchFlags(number(1))))
	case "found":
		return ending(list(must(p.screen.Found())))
	case "events":
		all := ""
		for _, e := range must(p.hub.TakeEvents()) {
			number := e.Chord + e.Percent + *cmp.Or(e.Status, new(int))
			all += list(e.Kind, e.Viewer, number, []byte(e.State+e.Title), []byte(e.Text)) + ";"
		}
		return ending(all)
	case "away":
		must(0, p.hub.Away(end()))
	case "resume":
		must(0, p.hub.Resume(end(), uint64(number(2))))
	case "pixels":
		must(0, p.hub.ResizeWithPixels(end(), number(2), number(3), number(4), number(5)))
		width, height, _ := p.hub.Pixels()
		return fmt.Sprint(strings.Join(w[:4], " "), " ", width, height)
	case "flow":
		return ending(list(must(p.hub.Lag(end())), must(p.hub.Wants(Program))))
	case "take":
		cols, rows, _ := p.hub.SizeFor(end())
		return strings.Join(append(w[:3], list(cols, rows), word(must(p.hub.TakeAtMost(end(), number(2))))), " ")
	case "join":
		access := map[string]Access{"read_write": ReadWrite, "read_only": ReadOnly}[w[2]]
		return fmt.Sprint("join ", must(p.hub.Join(access)), " ", w[2])
	case "resize":
		must(0, p.hub.Resize(End(number(1)), number(2), number(3)))
	case "output":
		p.feed(w[1], func(chunk []byte) error { return p.hub.Feed(Program, chunk) })
	case "type":
		p.feed(w[2], func(chunk []byte) error { return p.hub.Feed(End(number(1)), chunk) })
	case "expect":
		var all []byte
		for more := []byte{0}; len(more) > 0; all = append(all, more...) {
			more = must(p.hub.Take(end()))
		}
		return "expect " + w[1] + " " + word(all)
	case "size":
		cols, rows, _ := p.hub.Size()
		return fmt.Sprint("size ", cols, rows)
	case "deadline":
		wait, _ := p.hub.Timeout()
		p.now += wait
		must(0, p.hub.Expire())
		return fmt.Sprint("deadline ", p.now.Microseconds())
	case "leave":
		return "leave " + w[1] + " " + word(must(p.hub.Leave(End(number(1)))))
	default:
		return "an unknown line"
	}
	return strings.Join(w, " ")
}

func TestSharedCasesInChunksOfEverySize(t *testing.T) {
	cases := strings.Split(strings.TrimSpace(string(must(os.ReadFile("../cases.txt")))), "\ncase ")[1:]
	if len(cases) < 10 {
		t.Fatal("the cases are missing")
	}
	var p player
	for _, text := range cases {
		for p.chunkLen, p.longest = 1, 1; p.chunkLen <= p.longest; p.chunkLen++ {
			for _, line := range strings.Split("case "+text, "\n") {
				if got := p.play(strings.Fields(line)); got != line {
					t.Fatalf("in chunks of %d:\n got %s\nwant %s", p.chunkLen, got, line)
				}
			}
		}
	}
}
