/* query.h - reads a request's query. An empty value is as none.
 * Each function that gives a bool makes the reply a 400 when it fails, and leaves *out alone if the
 * parameter is absent. Lists of names end with NULL. */
#pragma once

#include "serve/routes.h"

/* Borrowed from the request; NULL if it is absent. */
const char *query_text(const struct request *request, const char *name);
/* Fails on a parameter that is not known, so that a misspelt filter isn't taken for none. */
bool query_check_names(const struct request *request, const char *const *known,
                       struct http_reply *reply);
/* From 1 to `highest`, which is INT64_MAX for a cursor or an ID. */
bool query_number(const struct request *request, const char *name, int64_t highest, uint64_t *out,
                  struct http_reply *reply);
/* *out is the index of the value among the choices. */
bool query_choice(const struct request *request, const char *name, const char *const *choices,
                  int *out, struct http_reply *reply);
