/* bytes.h - tests of short strings and of ASCII characters, inline.
 * Decoding an object takes hundreds of them, and a call into the C library costs more than each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The size is a constant, of at most 8. */
static inline uint64_t bytes_load(const char *bytes, size_t size)
{
    uint64_t word = 0;

    memcpy(&word, bytes, size);
    return word;
}

static inline bool bytes_equal(const char *a, const char *b, size_t length)
{
    if (length >= 8) {
        for (size_t at = 0; at + 8 < length; at += 8) {
            if (bytes_load(a + at, 8) != bytes_load(b + at, 8))
                return false;
        }
        return bytes_load(a + length - 8, 8) == bytes_load(b + length - 8, 8);
    }
    if (length >= 4)
        return bytes_load(a, 4) == bytes_load(b, 4) &&
               bytes_load(a + length - 4, 4) == bytes_load(b + length - 4, 4);
    return !length ||
           (a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1]);
}

static inline bool ascii_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool ascii_is_lower(char character)
{
    return character >= 'a' && character <= 'z';
}

static inline bool ascii_is_alphanumeric(char character)
{
    return ascii_is_lower((char)(character | ('a' - 'A'))) || ascii_is_digit(character);
}
