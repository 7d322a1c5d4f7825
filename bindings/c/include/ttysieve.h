// ttysieve: filters for terminal byte streams, a screen, and a hub for attach relays.
//
// - A call that fails returns a status other than TTYSIEVE_OK, and fills in no result.
// - A pointer is null, or points at what its type and length say. Only `pieces`, and
//   a chunk of no bytes, may be null without an error.
// - Returned bytes are lent. They stay valid until the next call on the same handle,
//   and while the chunk that you passed stays unchanged. Do not pass them back to it.
// - `now` is in microseconds from any origin. For one handle it never goes back.
// - Any thread may use any handle. Calls on one handle take turns.
//
// This file is generated: TTYSIEVE_UPDATE=1 cargo test -p ttysieve-c

#ifndef TTYSIEVE_H
#define TTYSIEVE_H

#include <stddef.h>
#include <stdint.h>

// The version of this header. `ttysieve_version` gives the library's.
#define TTYSIEVE_VERSION "0.2.0"
#define TTYSIEVE_VERSION_MAJOR 0
#define TTYSIEVE_VERSION_MINOR 2
#define TTYSIEVE_VERSION_PATCH 0

// A flag: a person typed, clicked or pasted this.
#define TTYSIEVE_FROM_PERSON 1

// A flag: this is the terminal's own reply or report.
#define TTYSIEVE_IS_REPLY 2

// A flag: this reply answers a query in the output that was noted.
#define TTYSIEVE_ANSWERS_QUERY 4

// A flag: this key came up. Only kitty's keyboard protocol says so.
#define TTYSIEVE_IS_RELEASE 8

// A chord's flags, shifted right by this, are its place among the chords that were set.
#define TTYSIEVE_CHORD_SHIFT 16

// The kind of one key. What is no key has the reply filter's kinds.
#define TTYSIEVE_KIND_KEY 1000

// The kind of a key that may be part of a chord. It comes again if the chord fails.
#define TTYSIEVE_KIND_HELD 1001

// The kind of the key that completes a chord.
#define TTYSIEVE_KIND_CHORD 1002

// The terminal's own colour.
#define TTYSIEVE_COLOR_DEFAULT 0

// A colour whose low byte is its place in the palette.
#define TTYSIEVE_COLOR_PALETTE 16777216

// A colour whose three low bytes are red, green and blue.
#define TTYSIEVE_COLOR_RGB 33554432

// An attribute: bold.
#define TTYSIEVE_BOLD 1

// An attribute: dim.
#define TTYSIEVE_DIM 2

// An attribute: italic.
#define TTYSIEVE_ITALIC 4

// An attribute: blinking.
#define TTYSIEVE_BLINKING 8

// An attribute: with the colours swapped.
#define TTYSIEVE_INVERSE 16

// An attribute: hidden.
#define TTYSIEVE_HIDDEN 32

// An attribute: struck through.
#define TTYSIEVE_STRUCK 64

// An attribute: with a line above.
#define TTYSIEVE_OVERLINED 128

// A search flag: the pattern is in the syntax of Rust's regex crate.
#define TTYSIEVE_REGEX 1

// A search flag: white space at row breaks is ignored, for programs that wrap their own words.
#define TTYSIEVE_LOOSE 2

// The deadline of a handle that has nothing waiting on time.
#define TTYSIEVE_NO_DEADLINE 18446744073709551615ull

// Stands for the program, where a viewer's id could go.
#define TTYSIEVE_PROGRAM 0

// A viewer that types, and whose terminal may answer queries.
#define TTYSIEVE_READ_WRITE 0

// A viewer that only watches.
#define TTYSIEVE_READ_ONLY 1

// What a call returns: `TTYSIEVE_OK`, or why it was refused. Later releases may add reasons.
typedef int32_t ttysieve_status;

// An open filter, screen or hub. 0 is never one, and a closed one never comes back.
typedef uint64_t ttysieve_handle;

// Bytes that the library lends. They have no NUL at their end.
typedef struct {
  // The first of them. It is never null.
  const uint8_t *data;
  // How many.
  size_t len;
} ttysieve_bytes;

// A labelled stretch of a stream. Its bytes follow those of the piece before it.
typedef struct {
  // How much input it accounts for.
  size_t source_len;
  // How much output it has.
  size_t output_len;
  // The stable number of its kind.
  uint16_t kind;
  // 0 for a run, 1 for a whole thing, 2, 3 and 4 for its first, middle and last
  // fragment, and 5 for one that was cut off.
  uint16_t part;
  // What else is known of it. Later releases may add flags.
  uint32_t flags;
} ttysieve_piece;

// The pieces of one call, in order. Their outputs, joined, are the call's output.
typedef struct {
  // The first of them, or null if there are none.
  const ttysieve_piece *data;
  // How many.
  size_t len;
  // Their sources, joined.
  ttysieve_bytes source;
} ttysieve_pieces;

// Something that a hub noticed. What its kind lacks is 0 or empty. Later releases may add kinds.
//
// - "typed": a person typed on `viewer`.
// - "chord": `viewer` pressed chord `number`, counted from 0 in the order they were set.
// - "skipped": `viewer` missed `number` bytes, and was drawn afresh.
// - "title", "folder": it is now `text`.
// - "progress": `number` percent, in the state `label`.
// - "status": the program is in the state `label`, and `text` is its whole record.
// - "bell", and "notification" with the title `label` and the body `text`.
// - "command_end": a marked command ended with the status `number`, or -1 if it told none.
// - "lost": `number` events were dropped, because nobody took them.
typedef struct {
  // Its name, which is empty when there is no event.
  ttysieve_bytes kind;
  // A state or a title.
  ttysieve_bytes label;
  // What the program said.
  ttysieve_bytes text;
  // Whom it is about.
  uint64_t viewer;
  // A count, a place or a status.
  int64_t number;
} ttysieve_event;

// One character on a screen, and how it looks.
typedef struct {
  // Where its characters start in the row's text.
  size_t text_at;
  // How many bytes they have.
  size_t text_len;
  // Where its link's address starts in the row's text.
  size_t link_at;
  // How many bytes that has, or 0 with no link.
  size_t link_len;
  // The colour of its characters.
  uint32_t foreground;
  // The colour behind them.
  uint32_t background;
  // The colour of its underline.
  uint32_t underline_color;
  // Its attributes. Later releases may add some.
  uint32_t attributes;
  // Its column, from 0.
  uint16_t col;
  // How many columns it takes.
  uint16_t width;
  // 0 for none, and from 1 for single, double, curly, dotted and dashed.
  uint16_t underline;
  // 0 for output, 1 for a prompt and 2 for a command, as the shell marked them.
  uint16_t zone;
} ttysieve_cell;

// The cells of one row.
typedef struct {
  // The first of them, or null if there are none.
  const ttysieve_cell *data;
  // How many.
  size_t len;
  // The text that they point into.
  ttysieve_bytes text;
} ttysieve_cells;

// Where a search matched.
typedef struct {
  // The line in which it starts, with wrapped rows joined.
  ttysieve_bytes line;
  // The text that matched.
  ttysieve_bytes text;
  // The row of its first cell. The scrollback's rows are negative.
  int32_t row;
  // The column of that cell, from 0.
  uint32_t col;
  // 1, or 0 if nothing matched.
  uint32_t is_found;
} ttysieve_match;



// The call worked.
#define TTYSIEVE_OK 0

// A pointer that must not be null was.
#define TTYSIEVE_NULL_POINTER 1

// The handle is 0, closed or made up.
#define TTYSIEVE_BAD_HANDLE 2

// The call is for another kind of handle.
#define TTYSIEVE_WRONG_HANDLE 3

// No filter, setting, value to get or kind has that name or number.
#define TTYSIEVE_UNKNOWN_NAME 4

// The value does not fit the setting or the call.
#define TTYSIEVE_BAD_VALUE 5

// The setting cannot change once the stream has started.
#define TTYSIEVE_TOO_LATE 6

// The time is before one that this handle was given earlier.
#define TTYSIEVE_TIME_WENT_BACK 7

// The viewer has left, or never joined.
#define TTYSIEVE_UNKNOWN_VIEWER 8

// The program has not read its earlier input. Offer these bytes again once it has.
#define TTYSIEVE_INPUT_FULL 9

// The library has a bug. The handle is closed.
#define TTYSIEVE_INTERNAL_ERROR 10

// The hub has a "history_len", so it replays bytes and keeps no screen.
#define TTYSIEVE_NO_SCREEN 11

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens a "peek", "replies", "queries", "unwrap", "keys", "screen" or "hub".
ttysieve_status ttysieve_open(const char *name, ttysieve_handle *handle);

// Closes a handle, and drops what it holds.
ttysieve_status ttysieve_close(ttysieve_handle handle);

// Changes a setting, such as "cols" to "120".
ttysieve_status ttysieve_set(ttysieve_handle handle, const char *key, const char *value);

// Gives a value by its key. Rows and lines each have an LF after them.
//
// - Any handle: "advice", what would have fitted when a setting or pattern was refused.
// - Peek: its "summary", as JSON.
// - The unwrapper: its "unfinished" lines.
// - A screen or a hub: the "rows" of the viewport, those of the "scrollback", the "lines"
//   of both with wrapped rows joined, and the "title". "draw" is the bytes that put a
//   terminal into this state, and "leave" those that undo its modes. The "snapshot" is
//   JSON, which also has the folder, the progress and the status. A hub takes a
//   "size_report" among a viewer's keys as a resize to this screen's size.
// - For other languages, as JSON: a row's "cells_0" and the like, and a hub's "events".
ttysieve_status ttysieve_get(ttysieve_handle handle, const char *key, ttysieve_bytes *value);

// Filters a whole chunk. `pieces` may be null, which is quicker. What passes
// unchanged is not copied, so the results may point into the chunk.
ttysieve_status ttysieve_next(ttysieve_handle handle,
                              const uint8_t *chunk,
                              size_t len,
                              uint64_t now,
                              ttysieve_bytes *output,
                              ttysieve_pieces *pieces);

// Gives the time at which `ttysieve_expire` next has work, or `TTYSIEVE_NO_DEADLINE`.
// It leaves lent bytes valid.
ttysieve_status ttysieve_deadline(ttysieve_handle handle, uint64_t *deadline);

// Releases what has waited until `now`. Call it when the deadline has passed and no
// input is ready. A hub gives no output here: ask what is pending afterwards.
ttysieve_status ttysieve_expire(ttysieve_handle handle,
                                uint64_t now,
                                ttysieve_bytes *output,
                                ttysieve_pieces *pieces);

// Ends a filter's stream, and releases everything. The filter is then ready for another.
ttysieve_status ttysieve_finish(ttysieve_handle handle,
                                ttysieve_bytes *output,
                                ttysieve_pieces *pieces);

// Forgets a filter's place after a gap in its stream, and drops what it holds.
ttysieve_status ttysieve_reset(ttysieve_handle handle);

// Tells "replies" or "keys" of the queries in a chunk of the program's output. Call it
// before you forward the chunk, so that no answer can come first.
ttysieve_status ttysieve_note_output(ttysieve_handle handle,
                                     const uint8_t *chunk,
                                     size_t len,
                                     uint64_t now);

// Gives the name of one of this filter's kinds, which is never freed. A query has
// the kind of the reply that it asks for. It leaves lent bytes valid.
ttysieve_status ttysieve_kind_name(ttysieve_handle handle, uint16_t kind, ttysieve_bytes *name);

// Gives the name of the key, such as "ctrl-b", that is at `index` among the last pieces
// of "keys". It is empty if that piece is no key. It leaves lent bytes valid.
ttysieve_status ttysieve_key_name(ttysieve_handle keys, size_t index, ttysieve_bytes *name);

// Adds a viewer, and gives its id. Its first pending bytes draw the screen, so resize it
// before you ask for them.
ttysieve_status ttysieve_hub_join(ttysieve_handle hub,
                                  uint32_t access,
                                  uint64_t now,
                                  uint64_t *viewer);

// Removes a viewer, and gives its last bytes, which put its terminal back as it began.
ttysieve_status ttysieve_hub_leave(ttysieve_handle hub,
                                   uint64_t viewer,
                                   uint64_t now,
                                   ttysieve_bytes *last);

// Takes a chunk that was read from a viewer, or from `TTYSIEVE_PROGRAM`. After
// `TTYSIEVE_INPUT_FULL`, offer it again once the program has been sent something.
ttysieve_status ttysieve_hub_feed(ttysieve_handle hub,
                                  uint64_t from,
                                  const uint8_t *chunk,
                                  size_t len,
                                  uint64_t now);

// Gives the next bytes to write to a viewer, or to `TTYSIEVE_PROGRAM`. More may
// follow once they are sent, so ask until there are none.
ttysieve_status ttysieve_hub_pending(ttysieve_handle hub, uint64_t to, ttysieve_bytes *bytes);

// Notes that the first `len` pending bytes are written. For a viewer, call it before
// you feed any more of that viewer's input.
ttysieve_status ttysieve_hub_sent(ttysieve_handle hub, uint64_t to, size_t len, uint64_t now);

// Sets a viewer's size.
ttysieve_status ttysieve_hub_resize(ttysieve_handle hub,
                                    uint64_t viewer,
                                    uint16_t cols,
                                    uint16_t rows,
                                    uint64_t now);

// Gives the size that the program's terminal should have. It may change when a viewer
// is resized, types or leaves.
ttysieve_status ttysieve_hub_size(ttysieve_handle hub, uint16_t *cols, uint16_t *rows);

// Gives up to `limit` pending bytes and counts them as sent, for a caller that writes all
// that it takes. They are all for the size that `ttysieve_hub_size_for` gave just before.
ttysieve_status ttysieve_hub_take(ttysieve_handle hub,
                                  uint64_t to,
                                  size_t limit,
                                  uint64_t now,
                                  ttysieve_bytes *bytes);

// Gives 1 while you should read from a viewer, or from `TTYSIEVE_PROGRAM`, and otherwise 0.
// That holds the program to the pace of the quickest viewer that may type.
ttysieve_status ttysieve_hub_wants(ttysieve_handle hub, uint64_t from, uint32_t *is_wanted);

// Gives how many bytes of output a viewer is behind.
ttysieve_status ttysieve_hub_lag(ttysieve_handle hub, uint64_t viewer, uint64_t *len);

// Notes that a viewer's link has dropped. It keeps its id, holds up no one and has no say.
ttysieve_status ttysieve_hub_away(ttysieve_handle hub, uint64_t viewer, uint64_t now);

// Goes on with a viewer whose terminal has `received` bytes since it joined.
ttysieve_status ttysieve_hub_resume(ttysieve_handle hub,
                                    uint64_t viewer,
                                    uint64_t received,
                                    uint64_t now);

// Sets a viewer's size, with that of its window in pixels.
ttysieve_status ttysieve_hub_resize_with_pixels(ttysieve_handle hub,
                                                uint64_t viewer,
                                                uint16_t cols,
                                                uint16_t rows,
                                                uint16_t width,
                                                uint16_t height,
                                                uint64_t now);

// Gives the size in pixels that the program's terminal should have, or zeros if none is known.
ttysieve_status ttysieve_hub_pixels(ttysieve_handle hub, uint16_t *width, uint16_t *height);

// Gives the size that a viewer's pending bytes are for. With "fitted_viewers", give its
// terminal that size before those bytes.
ttysieve_status ttysieve_hub_size_for(ttysieve_handle hub,
                                      uint64_t viewer,
                                      uint16_t *cols,
                                      uint16_t *rows);

// Takes the oldest event. Do so after any other call, until its kind is empty.
ttysieve_status ttysieve_hub_event(ttysieve_handle hub, ttysieve_event *event);

// Paints a chunk of a program's output on a screen. `ttysieve_get` reads and draws it.
ttysieve_status ttysieve_screen_feed(ttysieve_handle screen, const uint8_t *chunk, size_t len);

// Changes a screen's size, and wraps its lines anew.
ttysieve_status ttysieve_screen_resize(ttysieve_handle screen, uint16_t cols, uint16_t rows);

// Gives a number of a screen or a hub: "cols", "rows", the rows of "scrollback",
// "cursor_col" or "cursor_row", counted from 0, or kitty's "keyboard_flags". These give 1
// for yes: "cursor_visible", "alternate", and a private mode such as "mode_2004".
ttysieve_status ttysieve_screen_number(ttysieve_handle screen, const char *key, int64_t *number);

// Gives the cells in a row of a screen or a hub. Row 0 is the viewport's top, and the
// scrollback's rows are negative.
ttysieve_status ttysieve_screen_cells(ttysieve_handle screen, int32_t row, ttysieve_cells *cells);

// Searches a screen or a hub as it stands, across wraps and in the scrollback. `flags`
// may hold `TTYSIEVE_REGEX` and `TTYSIEVE_LOOSE`.
ttysieve_status ttysieve_screen_find(ttysieve_handle screen,
                                     const char *pattern,
                                     uint32_t flags,
                                     ttysieve_match *found);

// Starts to search all that a screen shows now or later, however soon it is erased.
// This takes the place of any earlier pattern.
ttysieve_status ttysieve_screen_watch(ttysieve_handle screen, const char *pattern, uint32_t flags);

// Gives the first match so far of what `ttysieve_screen_watch` was given.
ttysieve_status ttysieve_screen_found(ttysieve_handle screen, ttysieve_match *found);

// The version of the library that is loaded, such as "0.2.0". The text is never freed.
const char *ttysieve_version(void);

// A status in words. The text is never freed.
const char *ttysieve_status_text(ttysieve_status status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TTYSIEVE_H */
