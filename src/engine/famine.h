/* famine.h - gangs that sleep because the whole cluster has too little of one resource.
 *
 * Room for one member is no reason to try a gang of a hundred. So gangs that one shortage stops
 * sleep on it together, and room that comes free is added to its count alone. They are looked at
 * again only when that count could satisfy one of them.
 *
 * A famine exists while it has lanes, which it borrows, and holds a reference to its resource.
 * Invariant: once the news is delivered, its count is no less than the true one, and less than any
 * of its lanes needs.
 */
#pragma once

#include "engine/news.h"
#include "engine/supply.h"

struct famine {
    struct shortage shortage;
    size_t least_need; /* no lane needs fewer pods */
    struct list lanes;
    struct link link;
};

/* Does nothing unless a shortage stops the lane's unit. The lane must be unwatched, or
 * contend. */
bool famines_take(struct engine *engine, struct lane *lane);
void famine_leave(struct lanes *lanes, struct lane *lane);
/* The lanes of a famine that the news may end contend: see lane.h. */
void famines_note_room(struct engine *engine, const struct news *news);
bool famines_audit(const struct engine *engine, struct error *error);
