#include "engine/awaited.h"

#include "engine/state.h"

struct awaited *awaited_find(const struct engine *engine, const char *namespace, const char *name)
{
    struct catalog_key key = {.namespace = atom_find(namespace), .name = atom_find(name)};

    return map_get_bytes(&engine->bindings.awaited, &key, sizeof(key));
}

void awaited_fail(struct awaited *awaited, const char *cause)
{
    if (!awaited->failure)
        awaited->failure = xstrdup(cause);
}

/* After a restart, or a release, the write may have been made already. */
static void ask_for_claim(const struct engine *engine, const struct pod *pod,
                          const struct claim *claim, struct choice choice, struct effects *out)
{
    const struct volume *volume =
        catalog_get(&engine->world.catalog, OBJECT_VOLUME, NULL, choice.volume);
    struct effect effect = {EFFECT_BIND_CLAIM, pod, .claim = claim, .volume = volume};
    bool is_needed = volume ? !volume->claim.name : choice.node && !claim->selected_node;

    effect.node = arena_copy(&out->arena, choice.node);
    if (is_needed)
        vector_push(&out->list, effect);
}

struct awaited *awaited_acquire(struct engine *engine, const struct pod *pod,
                                const struct claim *claim, struct effects *out)
{
    const struct object *object = &claim->object;
    struct awaited *awaited = awaited_find(engine, object->namespace, object->name);

    if (!awaited) {
        const struct choice *choice = storage_choice(engine->world.storage, claim);

        awaited = xcalloc(1, sizeof(*awaited));
        awaited->key = (struct catalog_key){.namespace = atom_retain(object->namespace),
                                            .name = atom_intern(object->name)};
        if (choice)
            awaited->choice =
                (struct choice){atom_retain(choice->volume), atom_retain(choice->node)};
        awaited->node_seen = claim->selected_node != NULL;
        map_put_bytes(&engine->bindings.awaited, &awaited->key, sizeof(awaited->key), awaited);
        ask_for_claim(engine, pod, claim, awaited->choice, out);
    }
    awaited->waiters++;
    return awaited;
}

void awaited_release(struct engine *engine, struct awaited *awaited)
{
    if (--awaited->waiters)
        return;
    map_remove_bytes(&engine->bindings.awaited, &awaited->key, sizeof(awaited->key));
    atom_release(awaited->key.namespace);
    atom_release(awaited->key.name);
    atom_release(awaited->choice.volume);
    atom_release(awaited->choice.node);
    free(awaited->failure);
    free(awaited);
}

void awaited_follow(struct awaited *awaited, const struct object *before, const struct claim *claim)
{
    if (!claim || !string_equal(before->uid, claim->object.uid))
        awaited_fail(awaited, "it was deleted");
    else if (claim->bound)
        return;
    else if (claim->selected_node && claim->selected_node != awaited->choice.node)
        awaited_fail(awaited, "another node was selected for it");
    else if (claim->selected_node)
        awaited->node_seen = true;
    else if (awaited->node_seen)
        awaited_fail(awaited, "its provisioner gave up on the selected node");
}

const char *awaited_review(const struct catalog *catalog, struct awaited *awaited,
                           const struct node *node)
{
    const struct claim *claim =
        catalog_get(catalog, OBJECT_CLAIM, awaited->key.namespace, awaited->key.name);

    if (!claim || (awaited->failure && !claim->bound))
        return awaited->failure;

    atom name = claim->bound ? claim->spec.volume_name : awaited->choice.volume;
    const struct volume *volume = catalog_get(catalog, OBJECT_VOLUME, NULL, name);

    /* The watch of volumes may lag behind that of claims. */
    awaited->bound = claim->bound && volume;
    if (awaited->bound && !node_is_selected(node, &volume->affinity))
        return "it was bound to a volume that the pod's node can't reach";
    if (claim->bound || !name)
        return NULL;
    if (!volume)
        return "the volume chosen for it was deleted";
    if (volume->claim.name && !volume_is_kept_for(volume, claim))
        return "the volume chosen for it went to another claim";
    return NULL;
}
