// Race times the screen against hinshun/vt10x on recorded programs, in their recorded reads.
// Ours keeps 1,000 rows of scrollback, and vt10x can keep none. Give it fixtures/recordings.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/hinshun/vt10x"
	"ttysieve"
)

type recording struct {
	Name, Reads       string
	Cols, Rows, Bytes int
	chunks            [][]byte
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func load(folder string, line []byte) (r recording) {
	unzip := func(name string) []byte {
		return must(io.ReadAll(must(gzip.NewReader(must(os.Open(filepath.Join(folder, name)))))))
	}
	must(0, json.Unmarshal(line, &r))
	rest := unzip(r.Name + ".bin.gz")
	for _, text := range strings.Fields(string(unzip(r.Reads))) {
		count := must(strconv.Atoi(text))
		r.chunks, rest = append(r.chunks, rest[:count]), rest[count:]
	}
	return r
}

func (r recording) play(terminal io.Writer) io.Writer {
	for _, chunk := range r.chunks {
		must(terminal.Write(chunk))
	}
	return terminal
}

func ours(r recording) io.Writer {
	return r.play(must(ttysieve.NewScreen(r.Cols, r.Rows, ttysieve.With("scrollback", 1000))))
}

func theirs(r recording) io.Writer { return r.play(vt10x.New(vt10x.WithSize(r.Cols, r.Rows))) }

func seconds(player func(recording) io.Writer, r recording) float64 {
	best := time.Hour
	for range 15 {
		start := time.Now()
		if screen, ok := player(r).(*ttysieve.Screen); ok {
			must(0, screen.Close())
		}
		best = min(best, time.Since(start))
	}
	return best.Seconds()
}

// The sessions stay, so that no measurement reuses another's memory.
var sessions []io.Writer

func sessionKiB(player func(recording) io.Writer, r recording) int {
	resident := func() int {
		debug.FreeOSMemory()
		pages := strings.Fields(string(must(os.ReadFile("/proc/self/statm"))))[1]
		return must(strconv.Atoi(pages)) * os.Getpagesize() / 1024
	}
	before := resident()
	for range 100 {
		sessions = append(sessions, player(r))
	}
	return (resident() - before) / 100
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: race FOLDER")
	}
	var recordings []recording
	index := bytes.TrimSpace(must(os.ReadFile(filepath.Join(os.Args[1], "index.jsonl"))))
	for _, line := range bytes.Split(index, []byte("\n")) {
		r := load(os.Args[1], line)
		if recordings = append(recordings, r); r.Name == "shell-log" {
			fmt.Printf("A session of shell-log takes %d KiB, and %d KiB in vt10x.\n", sessionKiB(ours, r), sessionKiB(theirs, r))
		}
	}
	logSum := 0.0
	for _, r := range recordings {
		mine, peer := seconds(ours, r), seconds(theirs, r)
		logSum += math.Log(peer / mine)
		fmt.Printf("%-16s %6.0f MB/s %6.1fx\n", r.Name, float64(r.Bytes)/mine/1e6, peer/mine)
	}
	fmt.Printf("Geometric mean: %.1fx. The target is 20x.\n", math.Exp(logSum/float64(len(recordings))))
}
