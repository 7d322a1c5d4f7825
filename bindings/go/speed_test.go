package ttysieve

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Each pattern knows only the common sequences, and none that a chunk cuts.
var (
	replies = regexp.MustCompile(`\x1b(?:\[[?>]?[\d;]*(?:\$y|[cnRt])|\[\?\d+u|\[[IO]|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))`)
	queries = regexp.MustCompile(`\x1b(?:\[(?:[>=]?0?c|\??\d+n|\??\d+\$p|>0?q|\?u|1[468]t)|\]\d+;(?:\d+;)?\?(?:\x07|\x1b\\))`)
)

// race reports our speed in 4 KiB chunks, and its ratio to the pattern's. Each keeps its best pass.
func race(b *testing.B, filter *Filter, pattern *regexp.Regexp, input []byte) {
	pass := func(strip func([]byte)) time.Duration {
		start := time.Now()
		for at := 0; at < len(input); at += 4096 {
			strip(input[at:min(at+4096, len(input))])
		}
		return time.Since(start)
	}
	ours, theirs := time.Hour, time.Hour
	for range b.N {
		ours = min(ours, pass(func(chunk []byte) { must(filter.Next(chunk)) }))
		theirs = min(theirs, pass(func(chunk []byte) { pattern.ReplaceAll(chunk, nil) }))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(input))/1e6/ours.Seconds(), "MB/s")
	b.ReportMetric(float64(theirs)/float64(ours), "×regexp")
}

func BenchmarkQueries(b *testing.B) {
	for _, path := range must(filepath.Glob("../../fixtures/output/*.bin")) {
		input := bytes.Repeat(must(os.ReadFile(path)), 8)
		b.Run(strings.TrimSuffix(filepath.Base(path), ".bin"), func(b *testing.B) {
			race(b, must(NewQueryScanner()), queries, input)
		})
	}
}

// It needs the ttysieve command on the PATH, to make up its input.
func BenchmarkReplies(b *testing.B) {
	for _, kind := range []string{"replies", "keys", "mixed"} {
		input := must(exec.Command("ttysieve", "generate", kind, "--seed", "1", "--size", "1M").Output())
		b.Run(kind, func(b *testing.B) { race(b, must(NewReplyFilter()), replies, input) })
	}
}
