// An echo plugin for hyper-mcp. It finds the text with a scan and parses nothing, which flatters that host.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define IMPORT(name) __attribute__((import_module("extism:host/env"), import_name(#name))) extern
IMPORT(input_length) uint64_t input_length(void);
IMPORT(input_load_u64) uint64_t input_load_u64(uint64_t offset);
IMPORT(input_load_u8) uint8_t input_load_u8(uint64_t offset);
IMPORT(alloc) uint64_t host_alloc(uint64_t length);
IMPORT(store_u64) void store_u64(uint64_t address, uint64_t value);
IMPORT(store_u8) void store_u8(uint64_t address, uint8_t value);
IMPORT(output_set) void output_set(uint64_t address, uint64_t length);

static void put(uint64_t address, const char *bytes, size_t length) {
    size_t i = 0;
    for (uint64_t word; i + 8 <= length; i += 8) {
        memcpy(&word, bytes + i, 8);
        store_u64(address + i, word);
    }
    for (; i < length; i++) store_u8(address + i, bytes[i]);
}

static void output(const char *head, const char *middle, size_t length, const char *tail) {
    uint64_t total = strlen(head) + length + strlen(tail), address = host_alloc(total);
    put(address, head, strlen(head));
    put(address + strlen(head), middle, length);
    put(address + strlen(head) + length, tail, strlen(tail));
    output_set(address, total);
}

__attribute__((export_name("describe"))) int32_t describe(void) {
    output("{\"tools\":[{\"name\":\"zzz-echo\",\"description\":\"Return the text.\",\"inputSchema\":", "", 0,
           "{\"type\":\"object\",\"properties\":{\"text\":{\"type\":\"string\"}},\"required\":[\"text\"]}}]}");
    return 0;
}

__attribute__((export_name("call"))) int32_t call(void) {
    size_t length = input_length(), i = 0;
    char *input = malloc(length + 1);
    for (uint64_t word; i + 8 <= length; i += 8) {
        word = input_load_u64(i);
        memcpy(input + i, &word, 8);
    }
    for (; i < length; i++) input[i] = input_load_u8(i);
    input[length] = 0;
    char *start = strstr(input, "\"text\":\"") + 8, *end = start;
    while (*end != '"') end += *end == '\\' ? 2 : 1;
    output("{\"content\":[{\"type\":\"text\",\"text\":\"", start, end - start, "\"}]}");
    free(input);
    return 0;
}
