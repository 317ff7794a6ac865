/* list.h - {"items": [...], "next": CURSOR, "total": N}, written a step at a time so that no limit
 * and no filter holds the loop for long. */
#pragma once

#include "serve/answer.h"
#include "serve/api/fields.h"

enum {
    LIST_DEFAULT_LIMIT = 500,
    LIST_HIGHEST_LIMIT = 5000,
    LIST_ITEMS_PER_STEP = 250,
};

/* The filter is the route's own, and lives in the reply's arena. */
struct list_source {
    /* Writes the items of one page of the engine's, and returns how many. */
    size_t (*write)(struct json_writer *json, const struct engine *engine, const void *filter,
                    struct page *page, struct arena *arena);
    /* Counts a stretch, as engine_count_jobs. NULL if `write` always finds the total. */
    size_t (*count)(const struct engine *engine, const void *filter, struct page *page);
    const void *filter;
};

/* Reads `limit` and `cursor`, and answers. */
void list_serve(const struct website *site, const struct request *request, struct http_reply *reply,
                struct list_source source);

/* For a list with a cursor of its own: opens the answer's object and its array of items. */
struct answer *list_begin(const struct website *site, struct http_reply *reply);
/* Ends the array of items, and writes the two members that follow it. */
void list_write_end(struct json_writer *json, const struct page *page);
