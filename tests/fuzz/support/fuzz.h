/* fuzz.h - what every fuzz target shares.
 *
 * A target defines fuzz_one, and aborts if a property fails. An input can start no program, and
 * have no file read outside a temporary folder. A target must release every atom that it makes:
 * they are counted, since the leak checker cannot see them.
 */
#pragma once

#include "codec/value.h"

#define REQUIRE(condition, ...) ((condition) ? (void)0 : fuzz_fail(__VA_ARGS__))

/* The bytes have no final NUL. */
void fuzz_one(const char *bytes, size_t length);

_Noreturn void fuzz_fail(const char *format, ...) PRINTF_LIKE(1);
void require_same(const char *what, const char *got, const char *want);
/* Saves the bytes in the folder, over the last, and gives the file's path. */
const char *fuzz_save(const char *bytes, size_t length);

/* libFuzzer's interface. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);
