// Parses each line with simdjson's DOM parser, which checks all of it, as peek does.

#include <cstring>
#include <simdjson.h>

// Counts the lines that parse. The last `padding` of the `len` bytes are no part of them.
extern "C" size_t simdjson_lines(const char *bytes, size_t len, size_t padding) noexcept {
    // One parser keeps its buffers from line to line.
    thread_local simdjson::dom::parser kept;
    simdjson::dom::parser &parser = kept;
    if (padding < simdjson::SIMDJSON_PADDING || len < padding) {
        return 0;
    }
    const char *const end = bytes + (len - padding);
    size_t parsed = 0;
    while (const char *lf = static_cast<const char *>(std::memchr(bytes, '\n', end - bytes))) {
        const bool copy_to_pad = false;
        parsed += !parser.parse(bytes, lf - bytes, copy_to_pad).error();
        bytes = lf + 1;
    }
    return parsed;
}
