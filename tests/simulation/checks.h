/* checks.h - what must hold. Each ends the program through history_fail if it doesn't. */
#pragma once

#include "history.h"

/* Judges one of the leader's effects by what it had been told, and by its effects before this one.
 */
void check_effect(struct history *history, const struct effect *effect);
/* Call it once each effect has been noted. After the last of a claimant's evictions, that fits
 * where it was nominated, without the pods that are leaving. */
void check_eviction_plan(struct history *history, const struct effect *effect);
/* The audit holds, and each node books exactly what the instance has been told or has asked for. */
void check_books(struct history *history, const struct instance *instance);
/* Once all is quiet: usage is that of a cold start, and each pod that waits has cause to. */
void check_at_rest(struct history *history);
/* Once all is quiet with no pod or group: no job is left, and the leader is idle for good. */
void check_nothing_is_left(struct history *history);
