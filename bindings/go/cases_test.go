package ttysieve

import (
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
	items             []Piece
}

func (p *player) merge(piece Piece) {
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

func (p *player) play(w []string) string {
	number := func(at int) int { return must(strconv.Atoi(w[at])) }
	switch w[0] {
	case "case":
		if len(p.items) > 0 {
			return "an item too many"
		}
		_, _, p.now = p.filter.Close(), p.hub.Close(), 0
		clock := WithClock(func() time.Duration { return p.now })
		if p.filter, p.hub = nil, nil; w[2] == "hub" {
			p.hub = must(NewHub(clock))
		} else {
			p.filter = must(newFilter(w[2], []Option{clock}))
			p.filter.OnPiece(p.merge)
		}
	case "set":
		if p.hub != nil {
			must(0, p.hub.Set(w[1], w[2]))
		} else {
			must(0, p.filter.Set(w[1], w[2]))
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
		return "get " + w[1] + " " + word(must(p.filter.get(w[1])))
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
			more = must(p.hub.Take(End(number(1))))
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
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile("../cases.txt")))), "\n")[1:]
	p := player{longest: 1}
	for p.chunkLen = 1; p.chunkLen <= p.longest; p.chunkLen++ {
		for _, line := range lines {
			if got := p.play(strings.Fields(line)); got != line {
				t.Fatalf("in chunks of %d:\n got %s\nwant %s", p.chunkLen, got, line)
			}
		}
	}
	if p.longest < 100 {
		t.Fatal("the cases have no input")
	}
}
