/* baton.h - lets one instance at a time spend the quota of a queue with a maximum.
 *
 * The highest queue with a cap has a baton, for itself and all below it. An instance asks for one
 * only when it has a unit that would start. It says in its bulletin that it has the baton, and does
 * have it if no other says the same when that comes back. It then writes a proof on a pod: once
 * that has come back too, it has seen every bind of the last holder, who let go with none in
 * flight.
 */
#pragma once

#include "engine/lane.h"
#include "model/effect.h"

/* Zeroed, it has none. */
struct batons {
    struct list all; /* that this instance has or wants */
    struct map by_queue;
    struct map rivals; /* what the others say of each queue */
    struct arena rivals_arena;
    struct timer review;
};

/* For a unit that is about to get room, or to evict. Always false in an engine that works alone. */
bool baton_is_lacking(struct engine *engine, const struct unit *unit);
/* Puts the lane of such a unit to sleep until the baton is here. */
void baton_await(struct engine *engine, struct unit *unit, struct effects *out);
/* False unless that is what the unit waits for. */
bool baton_diagnose(const struct engine *engine, const struct unit *unit, struct diagnosis *out);

void batons_read_lineup(struct engine *engine);
void batons_review(struct engine *engine);
void batons_describe(const struct engine *engine, struct bulletin *out, struct arena *arena);
void batons_free(struct engine *engine);
