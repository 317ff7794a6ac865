/* exchanges.h - the replies that a server has yet to finish. For net/server.c.
 * They take turns, one for each turn of the loop, so more clients don't make a longer pause. */
#pragma once

#include "net/connections.h"

struct exchanges;

struct exchanges *exchanges_create(struct loop *loop, struct connections *connections,
                                   http_handler handler, void *context);
/* Every connection must have been closed. */
void exchanges_destroy(struct exchanges *exchanges);
void exchanges_begin(struct exchanges *exchanges, struct evhttp_request *request);
