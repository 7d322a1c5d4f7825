// Usage: filter NAME [KEY VALUE]...
// Runs one filter from standard input to standard output.

#include "support.h"
#include <poll.h>

int main(int argc, char **argv) {
    ttysieve_handle filter;
    must(ttysieve_open(argc > 1 ? argv[1] : "replies", &filter));
    for (int at = 2; at < argc; at += 2) {
        must(ttysieve_set(filter, argv[at], argv[at + 1]));
    }
    static uint8_t chunk[65536];
    ttysieve_bytes output;
    for (;;) {
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, patience(filter)) <= 0) {
            must(ttysieve_expire(filter, now(), &output, NULL));
        } else {
            ssize_t len = read(STDIN_FILENO, chunk, sizeof chunk);
            if (len <= 0) {
                break;
            }
            must(ttysieve_next(filter, chunk, (size_t)len, now(), &output, NULL));
        }
        write_all(STDOUT_FILENO, output);
    }
    must(ttysieve_finish(filter, &output, NULL));
    write_all(STDOUT_FILENO, output);
    return ttysieve_close(filter);
}
