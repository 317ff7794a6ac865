/* request.h - libevent's request, as a struct request. For the other files of net/. */
#pragma once

#include "net/exchange.h"

struct evhttp_request;

/* The strings belong to the arena. False if the path or the query holds an encoded NUL. */
bool request_read(struct evhttp_request *source, struct arena *arena, struct request *out);
