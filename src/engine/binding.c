#include "engine/binding.h"

#include "engine/awaited.h"
#include "engine/gang_start.h"
#include "plugins/storage.h"

#define AWAITING "waiting for persistentvolumeclaim %s/%s to be bound"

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

/* Claims */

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

    struct awaited *awaited = awaited_find(engine, before->namespace, before->name);

    if (awaited)
        awaited_follow(awaited, before, (const struct claim *)after);
}

void bindings_init(struct engine *engine)
{
    vector_push(&engine->world.catalog.observers,
                (struct catalog_observer){object_changed, engine});
}

void bindings_claim_failed(struct engine *engine, const struct event *event)
{
    struct awaited *awaited = awaited_find(engine, event->claim_namespace, event->claim_name);

    if (awaited) {
        awaited_fail(awaited, event->message);
        engine->bindings.stale = true;
    }
}

/* Members */

static void dismiss(struct engine *engine, struct waiter *member)
{
    VECTOR_EACH (awaited, &member->claims)
        awaited_release(engine, *awaited);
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
        const char *cause = awaited_review(&engine->world.catalog, *awaited, site->node);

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
        vector_push(&member.claims, awaited_acquire(engine, task->pod, claim, out));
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
