/* quotes.h - what each node cost the last bidders like this one, so that a burst of alike units
 * doesn't appraise the whole cluster once apiece.
 *
 * A quote only orders the nodes: the one that is chosen is appraised afresh. It holds for a second,
 * and while the node's room is as it was.
 */
#pragma once

#include "engine/clearing.h"

struct bid;

/* A zeroed set is empty. It owns its sheets. */
struct quotes {
    VECTOR(struct quote_sheet) sheets; /* the oldest first */
};

/* The sheet for this member of the bid's unit; it is valid until another is asked for. */
struct quote_sheet *quotes_sheet(struct quotes *quotes, const struct bid *bid,
                                 const struct task *member);
/* Drops the sheets that are too old at this time; with NEVER, all. */
void quotes_expire(struct quotes *quotes, millis now);

struct quote {
    bool clearable;
    struct cost cost;
};

/* NULL if none holds. */
const struct quote *quote_find(const struct quote_sheet *sheet, int node);
void quote_record(struct quote_sheet *sheet, int node, struct quote quote);
