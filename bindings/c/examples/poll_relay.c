// Usage: poll_relay COMMAND [ARGUMENT]...
// Runs a command on a PTY and renders its agent events. It forwards all input, and
// at the end says how much of that a person typed.

#include "support.h"
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>

static struct termios saved;
static size_t typed;

static void restore(void) { tcsetattr(STDIN_FILENO, TCSANOW, &saved); }

static void forward(int pty, ttysieve_bytes output, ttysieve_pieces pieces) {
    for (size_t at = 0; at < pieces.len; at++) {
        typed += pieces.data[at].flags & TTYSIEVE_FROM_PERSON ? pieces.data[at].source_len : 0;
    }
    write_all(pty, output);
}

// Returns when the command's terminal or ours has closed.
static void relay(int pty, ttysieve_handle peek, ttysieve_handle replies) {
    static uint8_t chunk[65536];
    ttysieve_bytes output;
    ttysieve_pieces pieces;
    for (;;) {
        struct pollfd ends[] = {{pty, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
        int for_peek = patience(peek), for_replies = patience(replies);
        poll(ends, 2, for_peek < for_replies ? for_peek : for_replies);

        ssize_t len = ends[0].revents ? read(pty, chunk, sizeof chunk) : 0;
        if (len > 0) {
            must(ttysieve_note_output(replies, chunk, (size_t)len, now()));
            must(ttysieve_next(peek, chunk, (size_t)len, now(), &output, NULL));
        } else if (ends[0].revents) {
            return;
        } else {
            must(ttysieve_expire(peek, now(), &output, NULL));
        }
        write_all(STDOUT_FILENO, output);

        len = ends[1].revents ? read(STDIN_FILENO, chunk, sizeof chunk) : 0;
        if (len > 0) {
            must(ttysieve_next(replies, chunk, (size_t)len, now(), &output, &pieces));
        } else if (ends[1].revents) {
            return;
        } else {
            must(ttysieve_expire(replies, now(), &output, &pieces));
        }
        forward(pty, output, pieces);
    }
}

int main(int argc, char **argv) {
    struct winsize size;
    if (argc < 2 || tcgetattr(STDIN_FILENO, &saved) || ioctl(STDIN_FILENO, TIOCGWINSZ, &size)) {
        fputs("usage, on a terminal: poll_relay COMMAND [ARGUMENT]...\n", stderr);
        return 2;
    }
    int pty, status;
    pid_t child = forkpty(&pty, NULL, &saved, &size);
    if (child <= 0) {
        if (child == 0) {
            execvp(argv[1], argv + 1);
        }
        perror(argv[1]);
        return 127;
    }
    struct termios raw = saved;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    atexit(restore);

    ttysieve_handle peek, replies;
    ttysieve_bytes rest;
    must(ttysieve_open("peek", &peek));
    must(ttysieve_open("replies", &replies));
    must(ttysieve_set(replies, "forward_replies", "true"));
    relay(pty, peek, replies);
    must(ttysieve_finish(peek, &rest, NULL));
    write_all(STDOUT_FILENO, rest);
    must(ttysieve_close(peek));
    must(ttysieve_close(replies));

    close(pty);
    waitpid(child, &status, 0);
    printf("\r\n%zu bytes were typed\r\n", typed);
    fflush(stdout);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
