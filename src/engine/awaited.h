/* awaited.h - the claims that were unbound when their pods were placed, and how each is faring.
 *
 * There is one record for each claim, however many members of bindings (binding.h) wait for it.
 * The engine owns it, until the last of them releases it.
 */
#pragma once

#include "model/effect.h"
#include "plugins/storage.h"

struct engine;

struct awaited {
    struct catalog_key key;
    struct choice choice; /* as it was asked for */
    size_t waiters;
    bool node_seen; /* the claim has shown the chosen node */
    bool bound;     /* when it was last reviewed */
    char *failure;  /* the first cause; may be NULL */
};

/* Counts one more waiter. For the first, appends the write that asks for the claim's volume. */
struct awaited *awaited_acquire(struct engine *engine, const struct pod *pod,
                                const struct claim *claim, struct effects *out);
void awaited_release(struct engine *engine, struct awaited *awaited);
/* NULL if nobody waits for the claim. */
struct awaited *awaited_find(const struct engine *engine, const char *namespace, const char *name);

void awaited_fail(struct awaited *awaited, const char *cause);
/* Call it for every version of the claim, since a provisioner may give up between two steps.
 * The claim is NULL if it was deleted. */
void awaited_follow(struct awaited *awaited, const struct object *before,
                    const struct claim *claim);
/* Why the claim won't serve a pod on this node, or NULL. Notes whether it does already. */
const char *awaited_review(const struct catalog *catalog, struct awaited *awaited,
                           const struct node *node);
