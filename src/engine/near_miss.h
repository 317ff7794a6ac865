/* near_miss.h - the least that would have to come free for a crew to fit, and where.
 *
 * It counts resources, on the nodes that other pods can't rule out, and knows that some members
 * go one to a node. So it is exact for members of one size with no rules between them, and
 * otherwise an estimate.
 */
#pragma once

#include "engine/crew.h"
#include "model/explanation.h"

struct engine;

/* For a crew that doesn't fit, with the holds shown to it. Appends the miss, if it lacks any
 * resource and could ever fit. Returns NEVER_FITS, NO_ROOM, FRAGMENTATION or OTHER_PODS. */
enum obstacle near_miss_find(struct engine *engine, struct crew *crew, struct text *miss);
/* Appends "2 more GPUs" or "4Gi more memory". */
void append_shortage(struct text *text, atom resource, int64_t amount);
