/* reservation.h - keeps a long-waiting unit from starving, by holding its room as pods end.
 *
 * A reservation is planned by the search that places units, with the pods that can be expected to
 * end taken off the nodes that lack least. It takes only the room that the unit needs.
 */
#pragma once

#include "engine/state.h"

/* For a unit that has just failed to fit, with the holds shown to it. True if it now has a hold.
 * Otherwise notes in its lane when, or after what, it should try again. */
bool reservation_consider(struct engine *engine, struct unit *unit);
/* Wakes the first in line for a share of the cluster, if one may have come free. */
void reservations_offer(struct engine *engine);
/* Something has changed, so those that found nowhere to reserve look again after their back-off. */
void reservations_note_news(struct engine *engine);
/* At its expiry: renews it if it has come nearer to starting, and otherwise gives it up. */
void reservation_review(struct engine *engine, struct unit_hold *hold);

/* Brings each reservation's sure_start up to date, for backfill. */
void reservations_find_sure_starts(struct engine *engine);
/* How much must still end on its nodes, as a sum of shares of what it needs there. */
double reservation_shortage(const struct engine *engine, const struct unit_hold *hold);
