/* supply.h - the most room that a waiting unit could find, by arithmetic alone.
 *
 * It runs no filter and does not depend on which holds are shown, so it is far cheaper than an
 * attempt. Every figure errs upwards: a unit that it turns down would certainly have failed.
 */
#pragma once

#include "engine/unit.h"

struct engine;

/* Whose room is being counted. */
struct outlook {
    struct standing standing; /* the holds that are sure to bind it are taken away */
    bool evicts;              /* the spoils below its priority are added; they must be fresh */
};

/* Some pods of a unit that must all be placed, and that no node takes without room for them. */
struct unit_need {
    const struct resources *request;
    size_t count;
};

/* The cluster has room for no more than `most` pods that ask for this amount. That holds for
 * larger amounts and later standings too, so one count answers for many units. */
struct shortage {
    atom resource;
    int64_t amount;
    struct outlook outlook;
    size_t most;
};

extern const struct outlook OVERLOOKING_HOLDS;

struct outlook outlook_for_placing(const struct engine *engine, const struct unit *unit);
/* Only for a unit that is not nominated, and whose queue can't reclaim. */
struct outlook outlook_for_bidding(const struct unit *unit);

/* Whether the node may have room for one pod. */
bool supply_may_fit(const struct engine *engine, const struct resources *request, int node,
                    const struct outlook *outlook);
/* Goes over a waiting unit's needs, from a cursor of 0. False at the end. */
bool unit_next_need(struct engine *engine, const struct unit *unit, size_t *cursor,
                    struct unit_need *out);

/* No placement of the unit has fewer nodes; it is at least 1. */
size_t supply_fewest_nodes(struct engine *engine, const struct unit *unit);

/* Counts over all nodes. False unless one resource alone shows that the unit can't fit. */
bool shortage_find(struct engine *engine, const struct unit *unit, const struct outlook *outlook,
                   struct shortage *out);
/* Whether it shows that the need can't be met. The outlooks must agree on evicting. */
bool shortage_stops(const struct shortage *shortage, const struct unit_need *need,
                    const struct outlook *outlook);
/* How many of its pods one node has room for, counting no further than `enough`. */
size_t shortage_count_on(const struct engine *engine, const struct shortage *shortage, int node,
                         size_t enough);
/* The same for all nodes. */
size_t shortage_count(const struct engine *engine, const struct shortage *shortage, size_t enough);
