// Every misuse is a status, and handles that come and go cost nothing.

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <ttysieve.h>

#define GIVES(status, call) assert((call) == TTYSIEVE_##status)
#define TEXT(text) (const uint8_t *)(text), sizeof(text) - 1

// AddressSanitizer has this, and GCC lacks its header.
size_t __sanitizer_get_current_allocated_bytes(void);

static ttysieve_bytes out;

static ttysieve_handle opened(const char *name) {
    ttysieve_handle handle;
    GIVES(OK, ttysieve_open(name, &handle));
    return handle;
}

static void handles_that_are_not_open(void) {
    ttysieve_handle closed = opened("peek");
    GIVES(OK, ttysieve_close(closed));
    ttysieve_handle successor = opened("peek");
    const ttysieve_handle bad[] = {0, closed, successor + 1, 12345, UINT64_MAX};
    for (size_t at = 0; at < sizeof bad / sizeof *bad; at++) {
        GIVES(BAD_HANDLE, ttysieve_next(bad[at], TEXT("a"), 0, &out, NULL));
        GIVES(BAD_HANDLE, ttysieve_hub_pending(bad[at], TTYSIEVE_PROGRAM, &out));
        GIVES(BAD_HANDLE, ttysieve_close(bad[at]));
    }
    GIVES(OK, ttysieve_close(successor));
}

static void bad_arguments_to_a_filter(void) {
    ttysieve_handle filter = opened("replies"), unused;
    GIVES(NULL_POINTER, ttysieve_open(NULL, &unused));
    GIVES(NULL_POINTER, ttysieve_open("peek", NULL));
    GIVES(UNKNOWN_NAME, ttysieve_open("poke", &unused));
    GIVES(NULL_POINTER, ttysieve_set(filter, "slow_link", NULL));
    GIVES(UNKNOWN_NAME, ttysieve_set(filter, "cols", "80"));
    GIVES(BAD_VALUE, ttysieve_set(filter, "slow_link", "\xff"));
    GIVES(UNKNOWN_NAME, ttysieve_get(filter, "summary", &out));
    GIVES(UNKNOWN_NAME, ttysieve_kind_name(filter, UINT16_MAX, &out));
    GIVES(NULL_POINTER, ttysieve_deadline(filter, NULL));
    GIVES(WRONG_HANDLE, ttysieve_hub_feed(filter, TTYSIEVE_PROGRAM, TEXT("a"), 0));

    GIVES(OK, ttysieve_next(filter, NULL, 0, 0, &out, NULL));
    GIVES(OK, ttysieve_next(filter, TEXT("\033"), 9, &out, NULL));
    GIVES(TOO_LATE, ttysieve_set(filter, "slow_link", "true"));
    GIVES(NULL_POINTER, ttysieve_next(filter, NULL, 1, 9, &out, NULL));
    GIVES(NULL_POINTER, ttysieve_next(filter, TEXT("x"), 9, NULL, NULL));
    GIVES(BAD_VALUE, ttysieve_next(filter, (const uint8_t *)"x", (size_t)-1, 9, &out, NULL));
    GIVES(TIME_WENT_BACK, ttysieve_next(filter, TEXT("x"), 8, &out, NULL));
    GIVES(OK, ttysieve_expire(filter, UINT64_MAX, &out, NULL));
    assert(out.len == 1 && out.data[0] == '\033');

    GIVES(OK, ttysieve_next(filter, TEXT("\033"), UINT64_MAX, &out, NULL));
    GIVES(OK, ttysieve_reset(filter));
    GIVES(OK, ttysieve_finish(filter, &out, NULL));
    assert(out.len == 0);
    GIVES(OK, ttysieve_close(filter));
}

static void bad_arguments_to_a_hub(void) {
    ttysieve_handle hub = opened("hub");
    uint64_t viewer;
    GIVES(WRONG_HANDLE, ttysieve_next(hub, TEXT("a"), 0, &out, NULL));
    GIVES(BAD_VALUE, ttysieve_hub_join(hub, 7, 0, &viewer));
    GIVES(OK, ttysieve_hub_join(hub, TTYSIEVE_READ_WRITE, 5, &viewer));
    GIVES(TIME_WENT_BACK, ttysieve_hub_feed(hub, viewer, TEXT("a"), 4));
    GIVES(BAD_VALUE, ttysieve_hub_sent(hub, TTYSIEVE_PROGRAM, 1, 5));
    GIVES(BAD_VALUE, ttysieve_hub_resume(hub, viewer, 1 << 20, 5));
    static uint8_t flood[2 << 20];
    memset(flood, 'x', sizeof flood);
    GIVES(OK, ttysieve_hub_feed(hub, viewer, flood, sizeof flood, 5));
    GIVES(INPUT_FULL, ttysieve_hub_feed(hub, viewer, TEXT("a"), 5));
    GIVES(OK, ttysieve_hub_leave(hub, viewer, 5, &out));
    GIVES(UNKNOWN_VIEWER, ttysieve_hub_leave(hub, viewer, 5, &out));
    GIVES(UNKNOWN_VIEWER, ttysieve_hub_resize(hub, viewer, 80, 24, 5));
    GIVES(OK, ttysieve_close(hub));
}

static void bad_arguments_to_a_screen(void) {
    ttysieve_handle screen = opened("screen"), hub = opened("hub"), keys = opened("keys");
    ttysieve_cells cells;
    ttysieve_match match;
    int64_t number;
    GIVES(WRONG_HANDLE, ttysieve_next(screen, TEXT("a"), 0, &out, NULL));
    GIVES(WRONG_HANDLE, ttysieve_screen_feed(hub, TEXT("a")));
    GIVES(WRONG_HANDLE, ttysieve_screen_cells(keys, 0, &cells));
    GIVES(NULL_POINTER, ttysieve_screen_feed(screen, NULL, 1));
    GIVES(BAD_VALUE, ttysieve_screen_resize(screen, UINT16_MAX, UINT16_MAX));
    GIVES(BAD_VALUE, ttysieve_screen_cells(screen, 24, &cells));
    GIVES(BAD_VALUE, ttysieve_screen_cells(screen, INT32_MIN, &cells));
    GIVES(UNKNOWN_NAME, ttysieve_screen_number(screen, "width", &number));
    GIVES(BAD_VALUE, ttysieve_screen_find(screen, "(", TTYSIEVE_REGEX, &match));
    GIVES(BAD_VALUE, ttysieve_screen_watch(screen, "a", 64));
    GIVES(OK, ttysieve_set(hub, "history_len", "100"));
    GIVES(NO_SCREEN, ttysieve_get(hub, "rows", &out));
    GIVES(BAD_VALUE, ttysieve_set(keys, "chord", "ctrl-nothing"));
    GIVES(OK, ttysieve_get(keys, "advice", &out));
    assert(out.len > 0);
    assert(!ttysieve_close(screen) && !ttysieve_close(hub) && !ttysieve_close(keys));
}

static void *churn(void *count) {
    static const char *const NAMES[] = {"peek", "replies", "queries", "unwrap",
                                        "keys", "screen",  "hub"};
    for (size_t at = 0; at < *(const size_t *)count; at++) {
        ttysieve_handle handle = opened(NAMES[at % 7]);
        ttysieve_bytes output;
        ttysieve_next(handle, TEXT("a\n\033["), 0, &output, NULL);
        GIVES(OK, ttysieve_close(handle));
    }
    return NULL;
}

static void many_handles_on_two_threads_leave_memory_flat(void) {
    size_t half = 20000, before = __sanitizer_get_current_allocated_bytes();
    pthread_t other;
    assert(pthread_create(&other, NULL, churn, &half) == 0);
    churn(&half);
    pthread_join(other, NULL);
    assert(__sanitizer_get_current_allocated_bytes() < before + 4096);
}

int main(void) {
    handles_that_are_not_open();
    bad_arguments_to_a_filter();
    bad_arguments_to_a_hub();
    bad_arguments_to_a_screen();
    assert(strcmp(ttysieve_version(), TTYSIEVE_VERSION) == 0 && TTYSIEVE_VERSION_MINOR >= 2);
    many_handles_on_two_threads_leave_memory_flat();
    for (ttysieve_status status = 0; status <= TTYSIEVE_NO_SCREEN; status++) {
        assert(strcmp(ttysieve_status_text(status), ttysieve_status_text(-1)) != 0);
    }
    puts("misuse is refused");
    return 0;
}
