#include "engine/binding.h"

#include "engine/gang_start.h"
#include "plugins/storage.h"

#define AWAITING "waiting for persistentvolumeclaim %s/%s to be bound"

/* A claim that was unbound when its pods were placed. */
struct awaited {
    struct catalog_key key;
    struct choice choice; /* as it was asked for */
    size_t waiters;
    bool node_seen; /* the claim has shown the chosen node */
    bool bound;     /* when it was last reviewed */
    char *failure;
};

struct waiter {
    struct task *task;
    const struct gang *gang; /* that it was in when it was placed */
    VECTOR(struct awaited *) claims;
    const struct awaited *told; /* the claim that its status names */
};

struct binding {
    struct link link;
    struct link in_grown;
    VECTOR(struct waiter) members;
    const struct gang *starting; /* only as a key; may be NULL */
    struct timer deadline;
    const struct awaited *told; /* the claim that its gang's status names */
    bool expired;
    struct text failure; /* empty unless it must be given up */
};

/* Awaited claims */

static struct awaited *find_awaited(const struct engine *engine, const char *namespace,
                                    const char *name)
{
    struct catalog_key key = {.namespace = atom_find(namespace), .name = atom_find(name)};

    return map_get_bytes(&engine->bindings.awaited, &key, sizeof(key));
}

static void fail_claim(struct awaited *awaited, const char *cause)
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

    effect.node = arena_copy(&out->arena, choice.node);
    if (volume ? !volume->claim.name : choice.node && !claim->selected_node)
        vector_push(&out->list, effect);
}

static struct awaited *await_claim(struct engine *engine, const struct pod *pod,
                                   const struct claim *claim, struct effects *out)
{
    const struct object *object = &claim->object;
    struct awaited *awaited = find_awaited(engine, object->namespace, object->name);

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

static void stop_awaiting(struct engine *engine, struct awaited *awaited)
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

/* Looks at every version of a claim, since a provisioner may give up between two steps. */
static void follow_claim(struct awaited *awaited, const struct object *before,
                         const struct claim *claim)
{
    if (!claim || !string_equal(before->uid, claim->object.uid))
        fail_claim(awaited, "it was deleted");
    else if (claim->bound)
        return;
    else if (claim->selected_node && claim->selected_node != awaited->choice.node)
        fail_claim(awaited, "another node was selected for it");
    else if (claim->selected_node)
        awaited->node_seen = true;
    else if (awaited->node_seen)
        fail_claim(awaited, "its provisioner gave up on the selected node");
}

static void object_changed(void *context, const struct object *before, const struct object *after)
{
    struct engine *engine = context;
    enum object_kind kind = before ? before->kind : after->kind;

    if (!engine->bindings.pending.count)
        return;
    if (kind == OBJECT_CLAIM || kind == OBJECT_VOLUME || (kind == OBJECT_NODE && !after))
        engine->bindings.stale = true;
    if (kind != OBJECT_CLAIM || !before)
        return;

    struct awaited *awaited = find_awaited(engine, before->namespace, before->name);

    if (awaited)
        follow_claim(awaited, before, (const struct claim *)after);
}

void bindings_init(struct engine *engine)
{
    vector_push(&engine->world.catalog.observers,
                (struct catalog_observer){object_changed, engine});
}

void bindings_claim_failed(struct engine *engine, const struct event *event)
{
    struct awaited *awaited = find_awaited(engine, event->claim_namespace, event->claim_name);

    if (awaited) {
        fail_claim(awaited, event->message);
        engine->bindings.stale = true;
    }
}

/* Members */

static void dismiss(struct engine *engine, struct waiter *member)
{
    VECTOR_EACH (awaited, &member->claims)
        stop_awaiting(engine, *awaited);
    vector_free(&member->claims);
    member->task->binding = NULL;
}

static void destroy_binding(struct engine *engine, struct binding *binding)
{
    VECTOR_EACH (member, &binding->members)
        dismiss(engine, member);
    list_remove(&engine->bindings.pending, &binding->link);
    list_discard(&engine->bindings.grown, &binding->in_grown);
    if (binding->starting)
        map_remove(&engine->bindings.by_gang, binding->starting);
    timer_cancel(&engine->timers, &binding->deadline);
    vector_free(&binding->members);
    text_free(&binding->failure);
    free(binding);
}

PRINTF_LIKE(2) static void give_up(struct binding *binding, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!binding->failure.length)
        text_vformat(&binding->failure, format, arguments);
    va_end(arguments);
}

static void give_up_on_member(struct binding *binding, const struct task *task)
{
    give_up(binding, "pod %s/%s withdrew while volumes were being bound",
            task->pod->object.namespace, task->pod->object.name);
}

void binding_member_changed(struct engine *engine, const struct task *task)
{
    engine->bindings.stale |= task->binding != NULL;
}

void binding_leave(struct engine *engine, struct task *task)
{
    struct binding *binding = task->binding;

    if (!binding)
        return;

    size_t index = 0;

    while (binding->members.items[index].task != task)
        index++;
    dismiss(engine, &binding->members.items[index]);
    vector_swap_remove(&binding->members, index);
    binding->told = NULL;
    give_up_on_member(binding, task);
    engine->bindings.stale = true;
    if (!binding->members.count)
        destroy_binding(engine, binding);
}

/* Reviewing */

/* Why the claim won't serve a pod on this node, or NULL. Notes whether it does already. */
static const char *review_claim(const struct catalog *catalog, struct awaited *awaited,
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

static void give_up_on_claim(struct binding *binding, const struct awaited *awaited,
                             const char *cause)
{
    give_up(binding, "persistentvolumeclaim %s/%s: %s", awaited->key.namespace, awaited->key.name,
            cause);
}

static void review_member(const struct engine *engine, struct binding *binding,
                          const struct waiter *member)
{
    const struct task *task = member->task;
    const struct site *site = task->allocation.site;

    if (!site || task->pod->terminating || task->evicting || task->gang != member->gang) {
        give_up_on_member(binding, task);
        return;
    }
    if (!site->node) {
        give_up(binding, "node %s was deleted while volumes were being bound", site->name);
        return;
    }
    VECTOR_EACH (awaited, &member->claims) {
        const char *cause = review_claim(&engine->world.catalog, *awaited, site->node);

        if (cause)
            give_up_on_claim(binding, *awaited, cause);
    }
    if (!binding->failure.length)
        claims_exist(&engine->world.catalog, task->pod, &binding->failure);
}

/* The last asked for is likely to be the last bound, so naming it keeps a status true longest. */
static const struct awaited *last_unbound(const struct waiter *member)
{
    for (size_t i = member->claims.count; i-- > 0;) {
        if (!member->claims.items[i]->bound)
            return member->claims.items[i];
    }
    return NULL;
}

static void tell_member(struct waiter *member, const struct awaited *anyones, struct effects *out)
{
    const struct awaited *own = last_unbound(member);
    const struct awaited *named = own ? own : anyones;
    struct task *task = member->task;
    struct effect effect = {EFFECT_WAITING, task->pod, .reason = REASON_VOLUMES};

    if (named == member->told || task->allocation.bound)
        return;
    member->told = named;
    task->unit.told_cause = 0;
    effect.message =
        arena_format(&out->arena, "room is kept on %s, " AWAITING, task->allocation.site->name,
                     named->key.namespace, named->key.name);
    vector_push(&out->list, effect);
}

static void tell_gang(struct engine *engine, struct binding *binding, const struct awaited *named)
{
    struct gang *gang = binding->members.items[0].task->gang;

    if (!binding->starting || named == binding->told)
        return;
    binding->told = named;
    gang->status_owed = true;
    gang_update_status(engine, gang);
}

const char *bindings_describe_gang(const struct engine *engine, const struct gang *gang,
                                   struct arena *arena)
{
    const struct binding *binding = map_get(&engine->bindings.by_gang, gang);

    if (!binding || !binding->told)
        return "";
    return arena_format(arena, "room is kept, " AWAITING, binding->told->key.namespace,
                        binding->told->key.name);
}

const char *binding_describe_member(const struct task *task, struct arena *arena)
{
    const char *node = task->allocation.site ? task->allocation.site->name : "its node";

    VECTOR_EACH (member, &task->binding->members) {
        if (member->task == task && member->told)
            return arena_format(arena, "room is kept on %s, " AWAITING, node,
                                member->told->key.namespace, member->told->key.name);
    }
    return arena_format(arena, "room is kept on %s while its volumes are bound", node);
}

static void send_bind(const struct engine *engine, const struct task *task, struct effects *out)
{
    struct effect bind = {EFFECT_BIND,
                          task->pod,
                          .node = task->allocation.site->name,
                          .mark = task_start_mark(task),
                          .grants = task->allocation.grants,
                          .waited = engine->now - task->waits_from};

    vector_push(&out->list, bind);
}

static void review(struct engine *engine, struct binding *binding, struct effects *out)
{
    const struct awaited *unbound = NULL;

    VECTOR_EACH (member, &binding->members) {
        review_member(engine, binding, member);
        if (last_unbound(member))
            unbound = last_unbound(member);
    }
    if (unbound && binding->expired)
        give_up_on_claim(binding, unbound, "it was not bound in time");
    VECTOR_EACH (member, &binding->members) {
        if (binding->failure.length)
            task_bind_failed(engine, member->task, text_string(&binding->failure));
        else if (unbound)
            tell_member(member, unbound, out);
        else if (!member->task->allocation.bound)
            send_bind(engine, member->task, out);
    }
    if (binding->failure.length || !unbound)
        destroy_binding(engine, binding);
    else
        tell_gang(engine, binding, unbound);
}

void bindings_review(struct engine *engine, struct effects *out)
{
    LIST_EACH (binding, &engine->bindings.grown, struct binding, in_grown) {
        list_remove(&engine->bindings.grown, &binding->in_grown);
        review(engine, binding, out);
    }
    if (!engine->bindings.stale)
        return;
    engine->bindings.stale = false;
    LIST_EACH (binding, &engine->bindings.pending, struct binding, link)
        review(engine, binding, out);
}

/* Starting */

static void expire(struct engine *engine, struct timer *timer)
{
    CONTAINER_OF(timer, struct binding, deadline)->expired = true;
    engine->bindings.stale = true;
}

/* The next unbound claim at or after *index, which it moves on; NULL if there is none. */
static const struct claim *next_unbound(const struct engine *engine, const struct task *task,
                                        size_t *index)
{
    const struct pod *pod = task->pod;

    if (!pod->volumes ||
        !atoms_contain(&task->pipeline->profile->filters, atom_find(VOLUME_BINDING_PLUGIN)))
        return NULL;
    while (*index < pod->volumes->claims.count) {
        const struct claim *claim =
            claim_of_pod(&engine->world.catalog, pod, &pod->volumes->claims.items[(*index)++]);

        if (claim && !claim->bound)
            return claim;
    }
    return NULL;
}

static struct binding *create_binding(struct engine *engine, const struct gang *starting)
{
    struct binding *binding = xcalloc(1, sizeof(*binding));

    binding->starting = starting;
    if (starting)
        map_put(&engine->bindings.by_gang, starting, binding);
    list_append(&engine->bindings.pending, &binding->link);
    timer_set(&engine->timers, &binding->deadline,
              saturating_add(engine->now, engine->policy->volume_timeout), expire);
    return binding;
}

static void join(struct engine *engine, struct binding *binding, struct task *task,
                 struct effects *out)
{
    struct waiter member = {.task = task, .gang = task->gang};
    const struct claim *claim;

    for (size_t index = 0; (claim = next_unbound(engine, task, &index));)
        vector_push(&member.claims, await_claim(engine, task->pod, claim, out));
    task->binding = binding;
    vector_push(&binding->members, member);
    if (!list_holds(&engine->bindings.grown, &binding->in_grown))
        list_append(&engine->bindings.grown, &binding->in_grown);
}

void binding_start(struct engine *engine, const struct gang *starting, struct task *const *tasks,
                   size_t count, struct effects *out)
{
    bool has_unbound = false;

    for (size_t i = 0; i < count; i++) {
        backlog_note(engine, tasks[i]);
        binding_leave(engine, tasks[i]);
        has_unbound |= next_unbound(engine, tasks[i], &(size_t){0}) != NULL;
    }

    const struct gang *gang = count ? tasks[0]->gang : NULL;
    struct binding *binding = gang ? map_get(&engine->bindings.by_gang, gang) : NULL;

    if (!binding && has_unbound && !engine->policy->volumes_bind_at_once)
        binding = create_binding(engine, starting);
    for (size_t i = 0; i < count; i++) {
        if (binding)
            join(engine, binding, tasks[i], out);
        else
            send_bind(engine, tasks[i], out);
    }
}
