#include <stdlib.h>
#include <string.h>

// `mcp-wasm-host build` writes this from tool.wit, as .mcp-wasm/tool.h.
#include "tool.h"

bool exports_tool_repeat(tool_string_t *phrase, uint32_t *maybe_times, tool_string_t *result, tool_string_t *error) {
    uint32_t times = maybe_times ? *maybe_times : 2;
    if (times > 100) {
        tool_string_dup(error, "times must be at most 100");
        return false;
    }
    // A string is a pointer and a length, with no NUL at its end. The bindings free the result.
    result->len = phrase->len * times;
    result->ptr = malloc(result->len);
    for (uint32_t i = 0; i < times; i++) {
        memcpy(result->ptr + i * phrase->len, phrase->ptr, phrase->len);
    }
    tool_string_free(phrase);
    return true;
}
