// Returns each result by value, and as an offset where it lies in the caller's chunk,
// because C must not store a pointer to Go's memory.

#include <ttysieve.h>

// Bytes at `data`, or at `offset` in the chunk if that is null.
typedef struct {
    const uint8_t *data;
    size_t offset, len;
} span;

typedef struct {
    ttysieve_status status;
    span output, source;
    const ttysieve_piece *pieces;
    size_t count;
} batch;

enum { STEP_NEXT, STEP_EXPIRE, STEP_FINISH };

static inline span locate(ttysieve_bytes bytes, const uint8_t *chunk, size_t len) {
    size_t offset = (uintptr_t)bytes.data - (uintptr_t)chunk;
    return offset < len ? (span){NULL, offset, bytes.len} : (span){bytes.data, 0, bytes.len};
}

static inline batch step(ttysieve_handle handle, int which, const uint8_t *chunk, size_t len,
                         uint64_t now, _Bool is_labelled) {
    ttysieve_bytes out = {0};
    ttysieve_pieces pieces = {0}, *wanted = is_labelled ? &pieces : NULL;
    ttysieve_status status = which == STEP_NEXT
                                 ? ttysieve_next(handle, chunk, len, now, &out, wanted)
                             : which == STEP_EXPIRE ? ttysieve_expire(handle, now, &out, wanted)
                                                    : ttysieve_finish(handle, &out, wanted);
    return (batch){status, locate(out, chunk, len), locate(pieces.source, chunk, len), pieces.data,
                   pieces.len};
}
