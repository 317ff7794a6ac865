/* regex.h - regular expressions in Go's syntax, matched in linear time. */
#pragma once

#include "base/error.h"

/* NULL if the pattern is wrong or too large. The caller frees the result. */
struct regex *regex_compile(const char *pattern, struct error *error);
/* True if it matches anywhere in the text. */
bool regex_search(const struct regex *regex, const char *text);
/* Accepts NULL. */
void regex_free(struct regex *regex);
