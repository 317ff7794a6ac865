#include "serve/api/list.h"

#include "serve/api/query.h"

/* After this many a page is left short, or its total unknown. */
enum {
    MOST_STEPS = LIST_HIGHEST_LIMIT / LIST_ITEMS_PER_STEP
};

struct listing {
    struct list_source source;
    struct page page;
    uint64_t wanted;
    size_t steps;

    struct page counting;
    size_t counted;
    size_t counting_steps;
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
    return listing->wanted && !listing->page.done && listing->steps < MOST_STEPS;
}

static bool wants_total(const struct listing *listing)
{
    return listing->page.total == TOTAL_UNKNOWN && listing->counting_steps < MOST_STEPS;
}

static void write_items(struct answer *answer, struct listing *listing)
{
    const struct list_source *source = &listing->source;

    listing->page.limit = MIN(listing->wanted, (uint64_t)LIST_ITEMS_PER_STEP);
    listing->wanted -= source->write(&answer->json, answer->site->engine, source->filter,
                                     &listing->page, &answer->scratch);
    listing->steps++;
}

static void count_items(const struct engine *engine, struct listing *listing)
{
    listing->counted += listing->source.count(engine, listing->source.filter, &listing->counting);
    listing->counting_steps++;
    if (listing->counting.done)
        listing->page.total = listing->counted;
}

static bool continue_listing(struct answer *answer, void *state)
{
    struct listing *listing = state;

    if (wants_items(listing))
        write_items(answer, listing);
    else
        count_items(answer->site->engine, listing);
    if (wants_items(listing) || wants_total(listing))
        return false;
    list_write_end(&answer->json, &listing->page);
    json_end_object(&answer->json);
    return true;
}

struct answer *list_begin(const struct website *site, struct http_reply *reply)
{
    struct answer *answer = answer_begin(site, reply);

    json_begin_object(&answer->json, NULL);
    json_begin_array(&answer->json, "items");
    return answer;
}

void list_serve(const struct website *site, const struct request *request, struct http_reply *reply,
                struct list_source source)
{
    struct listing listing = {source, .wanted = LIST_DEFAULT_LIMIT};

    if (query_number(request, "limit", LIST_HIGHEST_LIMIT, &listing.wanted, reply) &&
        query_number(request, "cursor", INT64_MAX, &listing.page.cursor, reply))
        *ANSWER_ADD(list_begin(site, reply), continue_listing, struct listing) = listing;
}
