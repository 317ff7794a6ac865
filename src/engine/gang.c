/* Who is in which gang, and what defines it. */
#include "engine/crew.h"
#include "engine/custody.h"
#include "engine/state.h"

static void for_each_atom(struct gang_key *key, void (*visit)(atom))
{
    atom parts[] = {key->namespace, key->name.family, key->name.name, key->name.part,
                    key->name.replica};

    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        visit(parts[i]);
}

static void retain_atom(atom string)
{
    atom_retain(string);
}

static struct gang *ensure_gang(struct engine *engine, struct gang_key key)
{
    struct gang *gang = map_get_bytes(&engine->gangs.by_key, &key, sizeof(key));

    if (gang)
        return gang;
    gang = xcalloc(1, sizeof(*gang));
    gang->key = key;
    for_each_atom(&gang->key, retain_atom);
    gang->unit.of_gang = true;
    gang->sequence = engine->next_sequence++;
    vector_push(&gang->roles, (struct role_tally){0});
    map_put_bytes(&engine->gangs.by_key, &gang->key, sizeof(key), gang);
    list_append(&engine->gangs.all, &gang->link);
    return gang;
}

static void destroy_gang(struct engine *engine, struct gang *gang)
{
    struct gangs *gangs = &engine->gangs;

    hold_drop(engine, gang->unit.hold, "its gang is gone");
    lanes_leave(&engine->lanes, &gang->unit);
    timer_cancel(&engine->timers, &gang->deadline);
    admission_reset(engine, gang);
    job_release_gang(engine, gang);
    list_discard(&gangs->unsettled, &gang->unsettled);
    list_discard(&gangs->to_report, &gang->to_report);
    list_remove(&gangs->all, &gang->link);
    map_remove_bytes(&gangs->by_key, &gang->key, sizeof(gang->key));
    for_each_atom(&gang->key, atom_release);
    crew_free(gang->crew);
    gang_rules_release(gang->rules);
    vector_free(&gang->roles);
    free(gang);
}

void gangs_free(struct engine *engine)
{
    LIST_EACH (gang, &engine->gangs.all, struct gang, link)
        destroy_gang(engine, gang);
}

/* Changes */

void gang_unsettle(struct engine *engine, struct gang *gang)
{
    if (!list_holds(&engine->gangs.unsettled, &gang->unsettled))
        list_append(&engine->gangs.unsettled, &gang->unsettled);
}

void gang_disturb(struct engine *engine, struct gang *gang)
{
    gang->members_changed = true;
    gang_unsettle(engine, gang);
}

void gang_stop_waiting(struct engine *engine, struct gang *gang)
{
    if (unit_holds_for_its_crew(&gang->unit))
        hold_drop(engine, gang->unit.hold, "the configuration changed");
    lanes_leave(&engine->lanes, &gang->unit);
    crew_free(gang->crew);
    gang->crew = NULL;
    gang_disturb(engine, gang);
}

static bool has_seat_for(const struct unit_hold *hold, const struct task *task)
{
    for (size_t i = 0; hold && i < hold->hold.seats.count; i++) {
        if (hold->hold.seats.items[i].claimant == &task->allocation)
            return true;
    }
    return false;
}

void gang_withdraw(struct engine *engine, struct task *task)
{
    struct gang *gang = task->gang;

    if (!gang)
        return;
    if (has_seat_for(gang->unit.hold, task))
        hold_drop(engine, gang->unit.hold, "a member of its gang is gone");
    crew_free(gang->crew);
    gang->crew = NULL;
    list_remove(&gang->members, &task->in_gang);
    task->gang = NULL;
    task->arrived = false;
    gang_disturb(engine, gang);
}

void gang_enrol(struct engine *engine, struct task *task)
{
    const struct membership *membership = task->pod->membership;

    if (!membership) {
        gang_withdraw(engine, task);
        return;
    }

    struct gang *gang =
        ensure_gang(engine, (struct gang_key){task->pod->object.namespace, membership->gang});

    if (gang != task->gang) {
        gang_withdraw(engine, task);
        task->gang = gang;
        list_append(&gang->members, &task->in_gang);
        gang_disturb(engine, gang);
    }
    gang_unsettle(engine, gang);
}

static void note_gang_object(struct engine *engine, const struct gang_object *defining,
                             bool another)
{
    const struct object *object = &defining->object;
    atom name = atom_intern(object->name);
    struct gang *gang = ensure_gang(
        engine, (struct gang_key){object->namespace, {.family = object->family, .name = name}});

    if (another) {
        admission_reset(engine, gang);
        gang->ever_started = gang->start == START_WHOLE;
    }
    gang->status_owed = true;
    gang_unsettle(engine, gang);
    if (defining->parts.count != 1 || defining->parts.items[0].name) {
        LIST_EACH (other, &engine->gangs.all, struct gang, link) {
            if (other->key.name.name == name && other->key.namespace == object->namespace)
                gang_unsettle(engine, other);
        }
    }
    atom_release(name);
}

void gangs_note_object(struct engine *engine, const struct object *object, bool another)
{
    if (object->kind == OBJECT_GANG) {
        note_gang_object(engine, (const struct gang_object *)object, another);
    } else if (object->kind == OBJECT_PRIORITY_CLASS) {
        LIST_EACH (gang, &engine->gangs.all, struct gang, link) {
            if (gang->rules && string_equal(gang->rules->priority_class, object->name))
                gang_disturb(engine, gang);
        }
    }
}

/* Settling */

/* Less is better. */
static int rank_as_speaker(const struct pod *pod)
{
    return 2 * pod->membership->rules->minimum_assumed + (pod_finished(pod) || pod->terminating);
}

/* The oldest living member that declares the gang speaks for it. If that one asks for no locality,
 * the first that does adds its own. */
static const struct gang_rules *rules_of_members(const struct gang *gang)
{
    const struct pod *speaker = NULL;
    const struct gang_rules *located = NULL;

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        const struct gang_rules *rules = task->pod->membership->rules;

        if (!rules)
            continue;
        if (!speaker || rank_as_speaker(task->pod) < rank_as_speaker(speaker))
            speaker = task->pod;
        if (!located && !pod_finished(task->pod) && locality_is_set(&rules->locality))
            located = rules;
    }
    if (!speaker)
        return NULL;

    const struct gang_rules *rules = speaker->membership->rules;

    return located && !locality_is_set(&rules->locality) ? gang_rules_combine(rules, located)
                                                         : gang_rules_retain(rules);
}

/* A new reference, or NULL. An object's word is final. */
static const struct gang_rules *find_rules(const struct engine *engine, const struct gang *gang)
{
    const struct gang_object *object = gang_object_of(engine, gang);

    for (size_t i = 0; object && i < object->parts.count; i++) {
        if (object->parts.items[i].name == gang->key.name.part)
            return gang_rules_retain(object->parts.items[i].rules);
    }
    return rules_of_members(gang);
}

static void adopt_rules(struct engine *engine, struct gang *gang, const struct gang_rules *rules)
{
    if (rules == gang->rules)
        return;
    hold_drop(engine, gang->unit.hold, "its gang's definition changed");
    crew_free(gang->crew);
    gang->crew = NULL;
    gang_rules_release(gang->rules);
    gang->rules = rules ? gang_rules_retain(rules) : NULL;
    gang->members_changed = true;
    gang->roles.count = 0;
    for (size_t i = 0; i <= (rules ? rules->roles.count : 0); i++)
        vector_push(&gang->roles, (struct role_tally){0});
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        task->arrived = false;
        if (task_is_ready(task))
            task_stop_waiting(engine, task, "its gang's definition changed");
    }
}

void gangs_settle(struct engine *engine, struct effects *out)
{
    struct list *unsettled = &engine->gangs.unsettled;

    while (unsettled->count) {
        struct gang *gang = LIST_FIRST_ITEM(unsettled, struct gang, unsettled);
        const struct gang_rules *rules = find_rules(engine, gang);

        if (!rules && !gang->members.count) {
            destroy_gang(engine, gang);
            continue;
        }
        adopt_rules(engine, gang, rules);
        gang_rules_release(rules);
        if (gang->job || !gang->members.count)
            job_follow_gang(engine, gang);
        if (engine->shards)
            custody_review_gang(engine, gang, out);
        gang_update_stage(engine, gang, out);
        gang_update_status(engine, gang);
        gang->members_changed = false;
        list_remove(unsettled, &gang->unsettled);
    }
}

void gangs_drop_unused(struct engine *engine)
{
    LIST_EACH (gang, &engine->gangs.unsettled, struct gang, unsettled) {
        const struct gang_rules *rules = gang->members.count ? NULL : find_rules(engine, gang);

        if (!rules && !gang->members.count)
            destroy_gang(engine, gang);
        gang_rules_release(rules);
    }
}

/* Questions */

const struct gang_object *gang_object_of(const struct engine *engine, const struct gang *gang)
{
    return catalog_get_in(&engine->world.catalog, OBJECT_GANG, gang->key.name.family,
                          gang->key.namespace, gang->key.name.name);
}

const struct locality *gang_locality(const struct gang *gang)
{
    return gang->rules && locality_is_set(&gang->rules->locality) ? &gang->rules->locality : NULL;
}

bool gang_declares_members(const struct gang *gang)
{
    return gang->rules && gang->rules->roles.count && gang->rules->roles.items[0].shape;
}

size_t gang_role_of(const struct gang *gang, const struct task *task)
{
    size_t index = 0;

    while (index + 1 < gang->roles.count &&
           gang->rules->roles.items[index].name != task->pod->membership->role)
        index++;
    return index;
}

const struct task *gang_first_waiting(const struct gang *gang)
{
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (task_waits(task))
            return task;
    }
    return NULL;
}
