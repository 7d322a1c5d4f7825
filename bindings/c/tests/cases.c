// Usage: cases FILE
// Runs the shared cases in chunks of every size.

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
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

// What a check has said so far, to compare with a word of the line.
static char said[4 * ROOM];

static void say(const char *format, ...) {
    size_t len = strlen(said);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(said + len, sizeof said - len, format, arguments);
    va_end(arguments);
}

static void say_hex(const uint8_t *data, size_t len, const char *after) {
    for (size_t at = 0; at < len; at++) {
        say("%02x", data[at]);
    }
    say("%s%s", len ? "" : "-", after);
}

static void check_said(const char *word) {
    if (strcmp(said, word) != 0) {
        fprintf(stderr, "got  %s\nwant %s\n", said, word);
        abort();
    }
    said[0] = 0;
}

static unsigned digit(char c) { return (unsigned)(c <= '9' ? c - '0' : c - 'a' + 10); }

static const buffer *unhex(const char *word) {
    static buffer bytes;
    for (bytes.len = 0; word[0] && word[1]; word += 2) {
        bytes.data[bytes.len++] = (uint8_t)(digit(word[0]) << 4 | digit(word[1]));
    }
    bytes.data[bytes.len] = 0;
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
        ttysieve_bytes key;
        OK(ttysieve_key_name(handle, at, &key));
        if (key.len) {
            say("%.*s%s,", (int)key.len, key.data, piece.flags & TTYSIEVE_IS_RELEASE ? "^" : "");
        } else if (piece.kind == TTYSIEVE_KIND_CHORD) {
            say("%u,", piece.flags >> TTYSIEVE_CHORD_SHIFT);
        }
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
        } else if (strcmp(verb, "paint") == 0) {
            OK(ttysieve_screen_feed(handle, chunk, len));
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

static void check_cell(int32_t row, size_t index, const char *word) {
    static const char *const UNDERLINES[] = {"none",  "single", "double",
                                             "curly", "dotted", "dashed"};
    static const char *const ZONES[] = {"output", "prompt", "input"};
    ttysieve_cells cells;
    OK(ttysieve_screen_cells(handle, row, &cells));
    assert(index < cells.len);
    ttysieve_cell cell = cells.data[index];
    say_hex(cells.text.data + cell.text_at, cell.text_len, ",");
    say("%u,%u,", cell.col, cell.width);
    const uint32_t colors[] = {cell.foreground, cell.background, cell.underline_color};
    for (size_t at = 0; at < 3; at++) {
        uint32_t kind = colors[at] & 0xff000000, value = colors[at] - kind;
        say(kind == TTYSIEVE_COLOR_RGB       ? "#%06x,"
            : kind == TTYSIEVE_COLOR_PALETTE ? "%u,"
                                             : "-,",
            value);
    }
    say("%u,%s,%s,", cell.attributes, UNDERLINES[cell.underline], ZONES[cell.zone]);
    say_hex(cells.text.data + cell.link_at, cell.link_len, "");
    check_said(word);
}

static void check_match(ttysieve_match match, const char *word) {
    if (match.is_found) {
        say("%d,%u,", match.row, match.col);
        say_hex(match.text.data, match.text.len, ",");
    }
    say_hex(match.line.data, match.line.len, "");
    check_said(word);
}

static void check_state(const char *word) {
    static const char *const KEYS[] = {"cols",       "rows",           "cursor_col",
                                       "cursor_row", "cursor_visible", "alternate",
                                       "mode_2004",  "keyboard_flags"};
    for (size_t at = 0; at < sizeof KEYS / sizeof *KEYS; at++) {
        int64_t number;
        OK(ttysieve_screen_number(handle, KEYS[at], &number));
        say("%s%" PRId64, at ? "," : "", number);
    }
    check_said(word);
}

static void check_events(const char *word) {
    for (;;) {
        ttysieve_event event;
        OK(ttysieve_hub_event(handle, &event));
        if (event.kind.len == 0) {
            break;
        }
        say("%.*s,%" PRIu64 ",%" PRId64 ",", (int)event.kind.len, event.kind.data, event.viewer,
            event.number);
        say_hex(event.label.data, event.label.len, ",");
        say_hex(event.text.data, event.text.len, ";");
    }
    check_said(word);
}

static void end_case(void) {
    assert(items_checked == item_count);
    ttysieve_close(handle);
    item_count = items_checked = now = 0;
}

static void run_line(char **words) {
#define IS(verb) (strcmp(words[0], verb) == 0)
#define NUMBER(at) strtoull(words[at], NULL, 10)
#define SHORT(at) (uint16_t) NUMBER(at)
    ttysieve_bytes bytes;
    ttysieve_match match;
    uint16_t cols, rows;
    if (IS("case")) {
        end_case();
        OK(ttysieve_open(words[2], &handle));
    } else if (IS("set")) {
        OK(ttysieve_set(handle, words[1], words[2]));
    } else if (IS("note") || IS("input") || IS("output") || IS("paint")) {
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
        OK(ttysieve_hub_resize(handle, NUMBER(1), SHORT(2), SHORT(3), now));
    } else if (IS("size")) {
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
    } else if (IS("presses")) {
        check_said(words[1]);
    } else if (IS("fit")) {
        OK(ttysieve_screen_resize(handle, SHORT(1), SHORT(2)));
    } else if (IS("state")) {
        check_state(words[1]);
    } else if (IS("cell")) {
        check_cell(atoi(words[1]), NUMBER(2), words[3]);
    } else if (IS("find")) {
        OK(ttysieve_screen_find(handle, (const char *)unhex(words[2])->data, SHORT(1), &match));
        check_match(match, words[3]);
    } else if (IS("watch")) {
        OK(ttysieve_screen_watch(handle, (const char *)unhex(words[2])->data, SHORT(1)));
    } else if (IS("found")) {
        OK(ttysieve_screen_found(handle, &match));
        check_match(match, words[1]);
    } else if (IS("events")) {
        check_events(words[1]);
    } else if (IS("away")) {
        OK(ttysieve_hub_away(handle, NUMBER(1), now));
    } else if (IS("resume")) {
        OK(ttysieve_hub_resume(handle, NUMBER(1), NUMBER(2), now));
    } else if (IS("pixels")) {
        OK(ttysieve_hub_resize_with_pixels(handle, NUMBER(1), SHORT(2), SHORT(3), SHORT(4),
                                           SHORT(5), now));
        OK(ttysieve_hub_pixels(handle, &cols, &rows));
        assert(cols == NUMBER(4) && rows == NUMBER(5));
    } else if (IS("flow")) {
        uint64_t lag;
        uint32_t is_wanted;
        OK(ttysieve_hub_lag(handle, NUMBER(1), &lag));
        OK(ttysieve_hub_wants(handle, TTYSIEVE_PROGRAM, &is_wanted));
        say("%" PRIu64 ",%u", lag, is_wanted);
        check_said(words[2]);
    } else if (IS("take")) {
        OK(ttysieve_hub_size_for(handle, NUMBER(1), &cols, &rows));
        say("%u,%u", cols, rows);
        check_said(words[3]);
        OK(ttysieve_hub_take(handle, NUMBER(1), NUMBER(2), now, &bytes));
        assert(equals(words[4], bytes.data, bytes.len));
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
        // A case is left out once its longest input fits in one chunk.
        static size_t longest_of[MAX_ITEMS];
        size_t case_count = 0;
        while (fgets(line, sizeof line, file)) {
            case_count += strncmp(line, "case ", 5) == 0;
            size_t *its_longest = &longest_of[case_count], len = strlen(line) / 2;
            *its_longest = len > *its_longest ? len : *its_longest;
            if (chunk_len > *its_longest) {
                continue;
            }
            int is_setting = strncmp(line, "set ", 4) == 0;
            char *words[MAX_WORDS];
            for (size_t at = 0; at < MAX_WORDS; at++) {
                words[at] = strtok(at ? NULL : line, is_setting && at == 2 ? "\n" : " \n");
            }
            run_line(words);
        }
        end_case();
    } while (chunk_len < longest);
    assert(longest > 100);
    printf("the cases hold in chunks of 1 to %zu bytes\n", longest);
    return fclose(file);
}
