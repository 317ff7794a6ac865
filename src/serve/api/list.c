#include "serve/api/list.h"

#include "serve/api/query.h"

/* After this many a page is left short, or its total unknown. */
enum {
    MOST_SLICES = LIST_HIGHEST_LIMIT / LIST_ITEMS_PER_SLICE
};

struct listing {
    const struct engine *engine;
    struct list_source source;
    struct json_writer json;
    struct page page;
    uint64_t wanted;
    size_t slices;

    struct page counting;
    size_t counted;
    size_t counting_slices;
};

void list_write_end(struct json_writer *json, const struct page *page)
{
    json_end_array(json);
    api_write_id(json, "next", page->done ? 0 : page->cursor);
    if (page->total == TOTAL_UNKNOWN)
        json_null(json, "total");
    else
        json_integer(json, "total", (int64_t)page->total);
}

static bool wants_items(const struct listing *listing)
{
    return listing->wanted && !listing->page.done && listing->slices < MOST_SLICES;
}

static bool wants_total(const struct listing *listing)
{
    return listing->page.total == TOTAL_UNKNOWN && listing->counting_slices < MOST_SLICES;
}

static void write_items(struct listing *listing)
{
    struct arena arena = {0};

    listing->page.limit = MIN(listing->wanted, (uint64_t)LIST_ITEMS_PER_SLICE);
    listing->wanted -= listing->source.write(&listing->json, listing->engine,
                                             listing->source.filter, &listing->page, &arena);
    listing->slices++;
    arena_free(&arena);
}

static void count_items(struct listing *listing)
{
    listing->counted +=
        listing->source.count(listing->engine, listing->source.filter, &listing->counting);
    listing->counting_slices++;
    if (listing->counting.done)
        listing->page.total = listing->counted;
}

static enum slice_result make_slice(void *state, struct http_reply *reply)
{
    struct listing *listing = state;

    (void)reply;
    if (wants_items(listing))
        write_items(listing);
    else
        count_items(listing);
    if (wants_items(listing) || wants_total(listing))
        return SLICE_MORE;
    list_write_end(&listing->json, &listing->page);
    api_end(&listing->json);
    return SLICE_LAST;
}

void list_serve(const struct site *site, const struct request *request, struct http_reply *reply,
                struct list_source source)
{
    struct listing *listing = arena_new(&reply->arena, struct listing);

    *listing = (struct listing){site->engine, source, .wanted = LIST_DEFAULT_LIMIT};
    if (!query_number(request, "limit", LIST_HIGHEST_LIMIT, &listing->wanted, reply) ||
        !query_number(request, "cursor", INT64_MAX, &listing->page.cursor, reply))
        return;
    listing->json = api_begin(reply);
    json_begin_array(&listing->json, "items");
    reply_in_slices(reply, make_slice, listing);
}
