// Usage: cases FILE
// Runs the shared cases in chunks of every size.

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ttysieve.h>

#define OK(call) assert((call) == TTYSIEVE_OK)
enum { ROOM = 1 << 15, MAX_ITEMS = 256, MAX_WORDS = 6 };
enum { RUN, WHOLE, FIRST, MIDDLE, LAST, CUT_OFF };
static const char *const PARTS[] = {"run", "whole", "first", "middle", "last", "cut_off"};

typedef struct {
    size_t len;
    uint8_t data[ROOM];
} buffer;

static struct {
    uint16_t kind, part;
    buffer source, output;
} items[MAX_ITEMS];
static size_t item_count, items_checked, chunk_len, longest;
static ttysieve_handle handle;
static uint64_t now;

static void append(buffer *to, const uint8_t *data, size_t len) {
    assert(to->len + len <= ROOM);
    memcpy(to->data + to->len, data, len);
    to->len += len;
}

static unsigned digit(char c) { return (unsigned)(c <= '9' ? c - '0' : c - 'a' + 10); }

static const buffer *unhex(const char *word) {
    static buffer bytes;
    for (bytes.len = 0; word[0] && word[1]; word += 2) {
        bytes.data[bytes.len++] = (uint8_t)(digit(word[0]) << 4 | digit(word[1]));
    }
    return &bytes;
}

static int equals(const char *word, const uint8_t *data, size_t len) {
    const buffer *expected = unhex(word);
    return expected->len == len && memcmp(expected->data, data, len) == 0;
}

static void collect(ttysieve_bytes output, ttysieve_pieces pieces) {
    const uint8_t *source = pieces.source.data, *out = output.data;
    for (size_t at = 0; at < pieces.len; at++) {
        ttysieve_piece piece = pieces.data[at];
        size_t last = item_count - 1;
        int is_open = item_count && items[last].part == FIRST;
        int is_same_run = item_count && piece.part == RUN && items[last].part == RUN &&
                          items[last].kind == piece.kind;
        if (!is_open && !is_same_run) {
            last = item_count++;
            assert(item_count <= MAX_ITEMS);
            items[last].source.len = items[last].output.len = 0;
        }
        items[last].kind = piece.kind;
        items[last].part = piece.part == MIDDLE ? FIRST : piece.part == LAST ? WHOLE : piece.part;
        append(&items[last].source, source, piece.source_len);
        append(&items[last].output, out, piece.output_len);
        source += piece.source_len;
        out += piece.output_len;
    }
    assert(source == pieces.source.data + pieces.source.len && out == output.data + output.len);
}

// Each chunk has memory of its own, so that AddressSanitizer sees any use after its end.
static void feed(const char *verb, uint64_t from, const char *word) {
    const buffer *bytes = unhex(word);
    longest = bytes->len > longest ? bytes->len : longest;
    ttysieve_bytes output;
    ttysieve_pieces pieces;
    for (size_t at = 0; at < bytes->len; at += chunk_len) {
        size_t len = bytes->len - at < chunk_len ? bytes->len - at : chunk_len;
        uint8_t *chunk = memcpy(malloc(len), bytes->data + at, len);
        if (strcmp(verb, "note") == 0) {
            OK(ttysieve_note_output(handle, chunk, len, now));
        } else if (strcmp(verb, "input") == 0) {
            OK(ttysieve_next(handle, chunk, len, now, &output, &pieces));
            collect(output, pieces);
        } else {
            OK(ttysieve_hub_feed(handle, from, chunk, len, now));
        }
        free(chunk);
    }
    if (strcmp(verb, "input") == 0) {
        OK(ttysieve_finish(handle, &output, &pieces));
        collect(output, pieces);
    }
}

static void check_item(char **words) {
    assert(items_checked < item_count);
    size_t at = items_checked++;
    ttysieve_bytes name;
    OK(ttysieve_kind_name(handle, items[at].kind, &name));
    assert(items[at].kind == strtoul(words[1], NULL, 10));
    assert(name.len == strlen(words[2]) && memcmp(name.data, words[2], name.len) == 0);
    assert(strcmp(PARTS[items[at].part], words[3]) == 0);
    assert(equals(words[4], items[at].source.data, items[at].source.len));
    assert(equals(words[5], items[at].output.data, items[at].output.len));
}

static void check_pending(uint64_t to, const char *word) {
    static buffer all;
    ttysieve_bytes bytes;
    all.len = 0;
    do {
        OK(ttysieve_hub_pending(handle, to, &bytes));
        append(&all, bytes.data, bytes.len);
        OK(ttysieve_hub_sent(handle, to, bytes.len, now));
    } while (bytes.len);
    assert(equals(word, all.data, all.len));
}

static void end_case(void) {
    assert(items_checked == item_count);
    ttysieve_close(handle);
    item_count = items_checked = now = 0;
}

static void run_line(char **words) {
#define IS(verb) (strcmp(words[0], verb) == 0)
#define NUMBER(at) strtoull(words[at], NULL, 10)
    ttysieve_bytes bytes;
    if (IS("case")) {
        end_case();
        OK(ttysieve_open(words[2], &handle));
    } else if (IS("set")) {
        OK(ttysieve_set(handle, words[1], words[2]));
    } else if (IS("note") || IS("input") || IS("output")) {
        feed(words[0], TTYSIEVE_PROGRAM, words[1]);
    } else if (IS("type")) {
        feed(words[0], NUMBER(1), words[2]);
    } else if (IS("item")) {
        check_item(words);
    } else if (IS("get")) {
        OK(ttysieve_get(handle, words[1], &bytes));
        assert(equals(words[2], bytes.data, bytes.len));
    } else if (IS("join")) {
        uint64_t id;
        int is_read_only = strcmp(words[2], "read_only") == 0;
        OK(ttysieve_hub_join(handle, is_read_only ? TTYSIEVE_READ_ONLY : TTYSIEVE_READ_WRITE, now,
                             &id));
        assert(id == NUMBER(1));
    } else if (IS("resize")) {
        OK(ttysieve_hub_resize(handle, NUMBER(1), (uint16_t)NUMBER(2), (uint16_t)NUMBER(3), now));
    } else if (IS("size")) {
        uint16_t cols, rows;
        OK(ttysieve_hub_size(handle, &cols, &rows));
        assert(cols == NUMBER(1) && rows == NUMBER(2));
    } else if (IS("expect")) {
        check_pending(NUMBER(1), words[2]);
    } else if (IS("deadline")) {
        OK(ttysieve_deadline(handle, &now));
        assert(now == NUMBER(1));
        OK(ttysieve_expire(handle, now, &bytes, NULL));
    } else if (IS("leave")) {
        OK(ttysieve_hub_leave(handle, NUMBER(1), now, &bytes));
        assert(equals(words[2], bytes.data, bytes.len));
    } else {
        assert(IS("#"));
    }
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    assert(file);
    static char line[4 * ROOM];
    do {
        chunk_len++;
        rewind(file);
        while (fgets(line, sizeof line, file)) {
            char *words[MAX_WORDS];
            for (size_t at = 0; at < MAX_WORDS; at++) {
                words[at] = strtok(at ? NULL : line, " \n");
            }
            run_line(words);
        }
        end_case();
    } while (chunk_len < longest);
    assert(longest > 100);
    printf("the cases hold in chunks of 1 to %zu bytes\n", longest);
    return fclose(file);
}
