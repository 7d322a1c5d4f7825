// ttysieve: filters for terminal byte streams, and a hub for attach relays.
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

// A flag: a person typed, clicked or pasted this.
#define TTYSIEVE_FROM_PERSON 1

// A flag: this is the terminal's own reply or report.
#define TTYSIEVE_IS_REPLY 2

// A flag: this reply answers a query in the output that was noted.
#define TTYSIEVE_ANSWERS_QUERY 4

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

// An open filter or hub. 0 is never one, and a closed one never comes back.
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

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens a "peek", "replies", "queries", "unwrap" or "hub".
ttysieve_status ttysieve_open(const char *name, ttysieve_handle *handle);

// Closes a handle, and drops what it holds.
ttysieve_status ttysieve_close(ttysieve_handle handle);

// Changes a setting, such as "cols" to "120".
ttysieve_status ttysieve_set(ttysieve_handle handle, const char *key, const char *value);

// Gives peek's "summary" as JSON, or the unwrapper's "unfinished" lines with an LF after each.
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

// Tells a reply filter of the queries in a chunk of the program's output. Call it
// before you forward the chunk, so that no answer can come first.
ttysieve_status ttysieve_note_output(ttysieve_handle handle,
                                     const uint8_t *chunk,
                                     size_t len,
                                     uint64_t now);

// Gives the name of one of this filter's kinds, which is never freed. A query has
// the kind of the reply that it asks for. It leaves lent bytes valid.
ttysieve_status ttysieve_kind_name(ttysieve_handle handle, uint16_t kind, ttysieve_bytes *name);

// Adds a viewer, and gives its id. Its first pending bytes are the history.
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

// A status in words. The text is never freed.
const char *ttysieve_status_text(ttysieve_status status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TTYSIEVE_H */
