#include "engine/quotes.h"

#include "base/random.h"
#include "engine/bid.h"

#define SHEET_LIFE SECONDS(1)

enum {
    MOST_SHEETS = 16
};

/* It holds references to its shape and queue. */
struct bidder {
    const struct shape *shape;
    const struct profile *profile;
    atom queue;
    int32_t priority;
    size_t reclaim_scopes;
};

struct entry {
    uint64_t room; /* a digest of the node's, which is never 0 */
    struct quote quote;
};

struct quote_sheet {
    struct bidder bidder;
    const struct cluster *cluster;
    uint64_t node_epoch;
    millis made_at;
    struct entry *entries; /* by node */
};

static void drop_oldest(struct quotes *quotes)
{
    struct quote_sheet *sheets = quotes->sheets.items;

    shape_release(sheets->bidder.shape);
    atom_release(sheets->bidder.queue);
    free(sheets->entries);
    memmove(sheets, sheets + 1, --quotes->sheets.count * sizeof(*sheets));
}

static bool has_expired(const struct quote_sheet *sheet, millis now)
{
    return now >= sheet->made_at + SHEET_LIFE || sheet->node_epoch != sheet->cluster->node_epoch;
}

void quotes_expire(struct quotes *quotes, millis now)
{
    while (quotes->sheets.count && has_expired(&quotes->sheets.items[0], now))
        drop_oldest(quotes);
    if (!quotes->sheets.count)
        vector_free(&quotes->sheets);
}

static bool bidders_alike(const struct bidder *a, const struct bidder *b)
{
    return a->shape == b->shape && a->profile == b->profile && a->queue == b->queue &&
           a->priority == b->priority && a->reclaim_scopes == b->reclaim_scopes;
}

static struct quote_sheet create_sheet(const struct engine *engine, struct bidder bidder)
{
    const struct cluster *cluster = &engine->world.cluster;

    shape_retain(bidder.shape);
    atom_retain(bidder.queue);
    return (struct quote_sheet){bidder, cluster, cluster->node_epoch, engine->now,
                                xcalloc(cluster->width, sizeof(struct entry))};
}

struct quote_sheet *quotes_sheet(struct quotes *quotes, const struct bid *bid,
                                 const struct task *member)
{
    struct bidder bidder = {member->pod->shape, member->pipeline->profile, bid->job->queue->path,
                            bid->unit->priority, bid->reclaims ? bid->entitlement.scopes.count : 0};

    quotes_expire(quotes, bid->engine->now);
    VECTOR_EACH (sheet, &quotes->sheets) {
        if (bidders_alike(&sheet->bidder, &bidder))
            return sheet;
    }
    if (quotes->sheets.count == MOST_SHEETS)
        drop_oldest(quotes);
    vector_push(&quotes->sheets, create_sheet(bid->engine, bidder));
    return &quotes->sheets.items[quotes->sheets.count - 1];
}

/* Usage counts as well, since a pod that takes a seat which was held leaves the room as it was. */
static uint64_t digest_room(const struct cluster *cluster, int node)
{
    uint64_t digest = 0;

    VECTOR_EACH (column, &cluster->columns) {
        digest = random_next(&(struct random){digest + (uint64_t)column->room[node]});
        digest += (uint64_t)column->used[node];
    }
    return random_next(&(struct random){digest}) | 1;
}

const struct quote *quote_find(const struct quote_sheet *sheet, int node)
{
    const struct entry *entry = &sheet->entries[node];

    return entry->room == digest_room(sheet->cluster, node) ? &entry->quote : NULL;
}

void quote_record(struct quote_sheet *sheet, int node, struct quote quote)
{
    sheet->entries[node] = (struct entry){digest_room(sheet->cluster, node), quote};
}
