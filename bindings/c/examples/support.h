// What the examples share: a clock, a timeout for poll, and whole writes.

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <ttysieve.h>
#include <unistd.h>

static inline void must(ttysieve_status status) {
    if (status != TTYSIEVE_OK) {
        fprintf(stderr, "ttysieve: %s\n", ttysieve_status_text(status));
        exit(2);
    }
}

static inline uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

// The milliseconds until the filter's deadline, rounded up.
static inline int patience(ttysieve_handle filter) {
    uint64_t deadline, start = now();
    must(ttysieve_deadline(filter, &deadline));
    uint64_t millis = deadline > start ? (deadline - start) / 1000 + 1 : 0;
    return millis > INT_MAX ? INT_MAX : (int)millis;
}

static inline void write_all(int fd, ttysieve_bytes bytes) {
    for (size_t at = 0; at < bytes.len;) {
        ssize_t written = write(fd, bytes.data + at, bytes.len - at);
        if (written < 0 && errno != EINTR) {
            perror("write");
            exit(1);
        }
        at += written > 0 ? (size_t)written : 0;
    }
}
