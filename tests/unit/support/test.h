/* test.h - cmocka, with the headers that it needs before it, and shared assertions. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/util.h"

/* Fails, showing both strings, unless part occurs in whole. */
void assert_contains(const char *whole, const char *part);
/* A number from the environment, such as how many seeds to play. */
long test_setting(const char *name, long otherwise);
