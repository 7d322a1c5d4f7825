package ttysieve

import (
	"errors"
	"image/color"
	"io"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func failure[T any](_ T, err error) error { return err }

func TestMisuseIsAnError(t *testing.T) {
	now := time.Second
	started, closed, hub := must(NewReplyFilter(WithClock(func() time.Duration { return now }))), must(NewPeek()), must(NewHub())
	must(started.Next([]byte("a")))
	must(0, closed.Close())
	now = 0
	for at, pair := range [][2]error{
		{failure(closed.Next(nil)), ErrClosed},
		{closed.Close(), ErrClosed},
		{failure((*Filter)(nil).Next([]byte("a"))), ErrClosed},
		{failure(new(Hub).Take(Program)), ErrClosed},
		{failure(NewWriter(io.Discard, nil).Write([]byte("a"))), ErrClosed},
		{failure(NewPeek(With("colour", true))), ErrUnknownName},
		{failure(NewUnwrapper(-1)), ErrBadValue},
		{started.Set("short_deadline_ms", time.Second), ErrTooLate},
		{failure(started.Next([]byte("b"))), ErrTimeWentBack},
		{must(NewPeek()).NoteOutput(nil), ErrWrongFilter},
		{failure(hub.Leave(7)), ErrUnknownViewer},
		{hub.Resize(1, 1<<16, 1), ErrBadValue},
		{hub.Resize(1, -1, 1), ErrBadValue},
		{hub.Feed(map[string]End{}["missed"], []byte("secret")), ErrUnknownViewer},
		{failure(hub.Take(0)), ErrUnknownViewer},
		{failure(hub.Leave(Program)), ErrUnknownViewer},
		{failure(NewHub(With("history_len", time.Second))), ErrBadValue},
		{failure(NewUnwrapper(80, With("cols", time.Second))), ErrBadValue},
		{failure(NewKeys(With("chord", "a\x00b"))), ErrBadValue},
		{failure(NewScreen(0, 0)), ErrBadValue},
		{failure(hub.Screen().Find("(", Regex)), ErrBadValue},
		{failure(must(NewHub(With("history_len", 9))).Screen().Rows()), ErrNoScreen},
		{failure(new(Screen).State()), ErrClosed},
	} {
		if !errors.Is(pair[0], pair[1]) {
			t.Errorf("row %d: got %v, want %v", at, pair[0], pair[1])
		}
	}
}

func TestSettingsTakeGoValuesAndAnErrorSaysWhatFits(t *testing.T) {
	hub := must(NewHub(With("foreground", color.White), With("chord", []string{"a", "b"})))
	must(0, hub.Feed(Program, []byte("\x1b]10;?\a")))
	must(0, hub.Feed(must(hub.Join(ReadWrite)), []byte("b")))
	if got := string(must(hub.Take(Program))); got != "\x1b]10;rgb:ffff/ffff/ffff\a" {
		t.Errorf("got %q", got)
	}
	if events := must(hub.TakeEvents()); events[len(events)-1].Chord != 1 {
		t.Errorf("got %+v", events)
	}
	if err := failure(NewPeek(With("verbosity", "loud"))); !strings.Contains(err.Error(), "quiet") {
		t.Errorf("got %v", err)
	}
}

func TestAHeldEscComesOutByItself(t *testing.T) {
	viewer, keys := io.Pipe()
	defer keys.Close()
	reader, key := NewReader(viewer, must(NewReplyFilter())), []byte{0}
	must(keys.Write([]byte("\x1b")))
	if must(reader.Read(key)); key[0] != 0x1b {
		t.Fatalf("got %q", key)
	}
}

func TestHeldBytesComeOutBeforeAnError(t *testing.T) {
	source := io.MultiReader(strings.NewReader("a\x1b[0n\x1b["), iotest.ErrReader(os.ErrPermission))
	got, err := io.ReadAll(NewReader(source, must(NewReplyFilter())))
	if string(got) != "a\x1b[" || !errors.Is(err, os.ErrPermission) {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestSummaryAndUnfinishedLines(t *testing.T) {
	peek, lines := must(NewPeek()), must(NewUnwrapper(80))
	must(peek.Next(must(os.ReadFile("../../fixtures/codex/0.177.3/tools.jsonl"))))
	if s := must(peek.Summary()); s.Outcome != "success" || *s.Dialect != "codex" || *s.ToolCalls == 0 || s.CostUSD != nil {
		t.Errorf("got %+v", s)
	}
	must(lines.Next([]byte("Password:")))
	if got := must(lines.Unfinished()); !reflect.DeepEqual(got, []string{"Password:"}) {
		t.Errorf("got %q", got)
	}
}

func TestAMillionDroppedFiltersLeaveMemoryFlat(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	churn := func(count int) int {
		for at := range count {
			must(must(NewReplyFilter()).Next([]byte("a\x1b[")))
			if at%5000 == 0 {
				runtime.GC()
			}
		}
		pages := strings.Fields(string(must(os.ReadFile("/proc/self/statm"))))[1]
		return must(strconv.Atoi(pages)) * os.Getpagesize()
	}
	// Were none freed, the million would take over 1 GB.
	if before, after := churn(100_000), churn(1_000_000); after > before+100<<20 {
		t.Fatalf("grew from %d to %d bytes", before, after)
	}
}
