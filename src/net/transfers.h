/* transfers.h - drives libcurl's transfers from the event loop. For net/http.c. */
#pragma once

#include <curl/curl.h>

#include "net/loop.h"

struct transfers;

/* `progressed` is called each time that libcurl has run and returned, which is when transfers may
 * be added and removed. */
struct transfers *transfers_create(struct loop *loop, loop_callback progressed, void *context);
/* Closes every connection. Every transfer must have been removed. */
void transfers_destroy(struct transfers *transfers);
CURLM *transfers_multi(const struct transfers *transfers);
