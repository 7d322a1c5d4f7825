// Usage: relay SOCKET COMMAND [ARGUMENT]...
// Runs a command on a PTY, and shares it with all who connect to a Unix socket, as with
// `socat -,rawer UNIX:SOCKET`. A late viewer sees what an early one sees. Ctrl-B d detaches.
// The PTY is 80 by 24 until a viewer reports its size, as the example `attach_client` does.

#include "support.h"
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

enum { PTY, LISTENER, FIRST_VIEWER, MAX_ENDS = 64, STALL_MS = 5000 };

static ttysieve_handle hub;
static struct sockaddr_un address = {.sun_family = AF_UNIX};
// A free place has the descriptor -1, which poll skips.
static struct pollfd links[MAX_ENDS];
static struct {
    uint64_t id;
    // Once a viewer has left the hub, these are its last bytes.
    uint8_t *last;
    size_t last_len, last_sent;
} ends[MAX_ENDS] = {[PTY] = {.id = TTYSIEVE_PROGRAM}};

static void end_by(int signal) {
    unlink(address.sun_path);
    _exit(128 + signal);
}

static void leave(size_t at) {
    ttysieve_bytes last;
    if (!ends[at].last) {
        must(ttysieve_hub_leave(hub, ends[at].id, now(), &last));
        ends[at].last = memcpy(malloc(last.len + 1), last.data, last.len);
        ends[at].last_len = last.len;
        ends[at].last_sent = 0;
    }
}

static void hang_up(size_t at) {
    if (at != PTY) {
        leave(at);
        free(ends[at].last);
        ends[at].last = NULL;
    }
    close(links[at].fd);
    links[at].fd = -1;
}

static ttysieve_bytes pending(size_t at) {
    ttysieve_bytes bytes;
    if (ends[at].last) {
        size_t sent = ends[at].last_sent;
        return (ttysieve_bytes){ends[at].last + sent, ends[at].last_len - sent};
    }
    must(ttysieve_hub_pending(hub, ends[at].id, &bytes));
    return bytes;
}

static int is_wanted(size_t at) {
    uint32_t wanted = 0;
    if (!ends[at].last) {
        must(ttysieve_hub_wants(hub, ends[at].id, &wanted));
    }
    return (int)wanted;
}

static void welcome(void) {
    int link = accept(links[LISTENER].fd, NULL, NULL);
    for (size_t at = FIRST_VIEWER; link >= 0 && at < MAX_ENDS; at++) {
        if (links[at].fd < 0) {
            fcntl(link, F_SETFL, O_NONBLOCK);
            links[at] = (struct pollfd){.fd = link};
            must(ttysieve_hub_join(hub, TTYSIEVE_READ_WRITE, now(), &ends[at].id));
            return;
        }
    }
    close(link);
}

// Moves bytes both ways between one end and the hub.
static void exchange(size_t at) {
    static uint8_t chunk[16384];
    ttysieve_bytes bytes = pending(at);
    ssize_t len = links[at].revents & POLLOUT ? write(links[at].fd, bytes.data, bytes.len) : 0;
    if (len > 0 && ends[at].last) {
        ends[at].last_sent += (size_t)len;
    } else if (len > 0) {
        must(ttysieve_hub_sent(hub, ends[at].id, (size_t)len, now()));
    }
    // What an ended program left in the PTY is little, and is read at once.
    int has_hung_up = links[at].revents & (POLLHUP | POLLERR);
    if (links[at].revents & ~POLLOUT && (is_wanted(at) || (at == PTY && has_hung_up))) {
        len = read(links[at].fd, chunk, sizeof chunk);
        if (len > 0) {
            must(ttysieve_hub_feed(hub, ends[at].id, chunk, (size_t)len, now()));
        } else if (len == 0 || errno != EAGAIN) {
            hang_up(at);
        }
    } else if (has_hung_up) {
        hang_up(at);
    }
}

// Acts on what the hub has noticed and decided.
static void settle(void) {
    for (;;) {
        ttysieve_event event;
        must(ttysieve_hub_event(hub, &event));
        if (event.kind.len == 0) {
            break;
        }
        int is_chord = event.kind.len == 5 && memcmp(event.kind.data, "chord", 5) == 0;
        for (size_t at = FIRST_VIEWER; is_chord && at < MAX_ENDS; at++) {
            if (links[at].fd >= 0 && ends[at].id == event.viewer) {
                leave(at);
            }
        }
    }
    struct winsize size;
    must(ttysieve_hub_size(hub, &size.ws_col, &size.ws_row));
    must(ttysieve_hub_pixels(hub, &size.ws_xpixel, &size.ws_ypixel));
    ioctl(links[PTY].fd, TIOCSWINSZ, &size);
}

// Says what to wait for on each link, and gives how many viewers there are.
static size_t prepare(int has_ended) {
    size_t viewer_count = 0;
    for (size_t at = 0; at < MAX_ENDS; at++) {
        if (at == LISTENER || links[at].fd < 0) {
            continue;
        }
        if (has_ended && pending(at).len == 0) {
            leave(at);
        }
        if (ends[at].last && pending(at).len == 0) {
            hang_up(at);
            continue;
        }
        links[at].events = (short)((is_wanted(at) ? POLLIN : 0) | (pending(at).len ? POLLOUT : 0));
        viewer_count += at != PTY;
    }
    return viewer_count;
}

static void relay(void) {
    for (;;) {
        settle();
        int has_ended = links[PTY].fd < 0;
        if (prepare(has_ended) == 0 && has_ended) {
            return;
        }
        // The last output goes on for as long as some viewer takes it.
        if (poll(links, MAX_ENDS, has_ended ? STALL_MS : patience(hub)) == 0 && has_ended) {
            return;
        }
        for (size_t at = 0; at < MAX_ENDS; at++) {
            if (links[at].fd >= 0 && links[at].revents) {
                at == LISTENER ? welcome() : exchange(at);
            }
        }
        ttysieve_bytes none;
        must(ttysieve_expire(hub, now(), &none, NULL));
    }
}

int main(int argc, char **argv) {
    if (argc < 3 || strlen(argv[1]) >= sizeof address.sun_path) {
        fputs("usage, with a short path: relay SOCKET COMMAND [ARGUMENT]...\n", stderr);
        return 2;
    }
    for (size_t at = 0; at < MAX_ENDS; at++) {
        links[at] = (struct pollfd){.fd = -1, .events = POLLIN};
    }
    struct winsize size = {.ws_col = 80, .ws_row = 24};
    pid_t child = forkpty(&links[PTY].fd, NULL, NULL, &size);
    if (child <= 0) {
        if (child == 0) {
            execvp(argv[2], argv + 2);
        }
        perror(argv[2]);
        return 127;
    }
    fcntl(links[PTY].fd, F_SETFL, O_NONBLOCK);

    // Only our own user may connect.
    umask(0177);
    strcpy(address.sun_path, argv[1]);
    int listener = links[LISTENER].fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 8)) {
        perror(argv[1]);
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGHUP, end_by);
    signal(SIGINT, end_by);
    signal(SIGTERM, end_by);

    must(ttysieve_open("hub", &hub));
    must(ttysieve_set(hub, "chord", "ctrl-b d"));
    relay();
    must(ttysieve_close(hub));
    unlink(address.sun_path);
    int status;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
