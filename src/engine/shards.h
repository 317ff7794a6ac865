/* shards.h - one of several active instances: who the others are, and whether it may serve.
 *
 * An instance serves once every other in its lineup has greeted it, and greets only those whose
 * territories can't overlap its own. So any two that serve know of each other, and a term that an
 * instance doesn't know is dead. The rest is in custody.h (whose a unit is), hand_on.h (when it
 * moves) and baton.h (queues with a maximum). An engine that works alone has no `shards`.
 */
#pragma once

#include "engine/baton.h"
#include "model/instance.h"

struct shards {
    struct lineup *lineup; /* NULL until the first comes */
    bool lineup_is_new;
    /* The lineup's instances that share the work, in order of name. It has this one, or none. */
    VECTOR(const struct shard *) members;
    const struct shard *self; /* as it last came back; NULL while there are no members */
    uint64_t members_digest;
    bool serving;
    char *refusal; /* why it must never serve; may be NULL */

    int64_t serial; /* of the last bulletin */
    bool bulletin_owed;
    struct batons batons;

    size_t promises; /* see hand_on.c */
    millis promised_at;
    struct timer rest_over;
};

/* Takes the lineup. */
void shards_set_lineup(struct engine *engine, struct lineup *lineup);
/* These begin and end a step. */
void shards_review(struct engine *engine);
void shards_announce(struct engine *engine, struct effects *out);
/* Once no task is left. */
void shards_free(struct engine *engine);

/* NULL if the term is NULL or dead. */
const struct shard *shards_find_term(const struct shards *shards, atom term);
/* NULL if the node is no member's. */
const struct shard *shards_find_node(const struct shards *shards, const struct node *node);
/* Whether this engine writes what belongs to no unit, such as queues' statuses. */
bool engine_is_steward(const struct engine *engine);
