/* Counts a gang's members, and from that decides whether they wait together or one by one. */
#include "engine/crew.h"
#include "engine/gang_start.h"
#include "engine/incidents.h"
#include "model/priority_class.h"
#include "model/quantity.h"

/* Counting */

static void count_arrival(struct gang *gang, struct task *task)
{
    gang->roles.items[gang_role_of(gang, task)].arrived += !task->arrived;
    task->arrived = true;
}

static void count_in(struct role_tally *tally, const struct task *task)
{
    tally->staying += task_is_staying(task);
    tally->succeeded += task->pod->phase == POD_SUCCEEDED;
    tally->ready += task_is_ready(task);
    tally->delayed += task->bind_error != NULL;
}

static void tally_members(struct gang *gang)
{
    gang->total = (struct role_tally){0};
    VECTOR_EACH (role, &gang->roles)
        *role = (struct role_tally){.arrived = role->arrived};
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        count_in(&gang->total, task);
        count_in(&gang->roles.items[gang_role_of(gang, task)], task);
        if (task_is_staying(task))
            count_arrival(gang, task);
    }
}

/* Members that succeeded count towards the minimum, unless a whole new run is ready without them.
 */
static size_t still_needed(const struct gang *gang, const struct role_tally *tally, int32_t minimum)
{
    bool new_run = !gang->total.staying &&
                   gang->total.ready + gang->total.delayed >= (size_t)gang->rules->minimum;
    size_t have = tally->staying + (new_run ? 0 : tally->succeeded);

    if (gang_declares_members(gang))
        have = tally == &gang->total ? SIZE_MAX : tally->arrived;
    return have < (size_t)minimum ? (size_t)minimum - have : 0;
}

static size_t role_needs(const struct gang *gang, size_t role)
{
    return still_needed(gang, &gang->roles.items[role], gang->rules->roles.items[role].minimum);
}

static size_t count_shortfall(const struct gang *gang)
{
    size_t in_all = still_needed(gang, &gang->total, gang->rules->minimum);
    size_t of_roles = 0;

    for (size_t role = 0; role < gang->rules->roles.count; role++)
        of_roles += role_needs(gang, role);
    return MAX(in_all, of_roles);
}

static bool can_make_up(const struct gang *gang, bool with_delayed)
{
    for (size_t role = 0; role < gang->rules->roles.count; role++) {
        const struct role_tally *tally = &gang->roles.items[role];

        if (tally->ready + (with_delayed ? tally->delayed : 0) < role_needs(gang, role))
            return false;
    }
    return gang->total.ready + (with_delayed ? gang->total.delayed : 0) >= gang->shortfall;
}

/* Deciding */

static bool is_optional_to_all(const struct gang *gang)
{
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (!task->pod->membership->optional)
            return false;
    }
    return true;
}

static enum gang_stage choose_stage(const struct gang *gang)
{
    if (gang->job && job_is_refused(gang->job))
        return GANG_REFUSED;
    if (!gang->rules)
        return is_optional_to_all(gang) ? GANG_LOOSE : GANG_UNDEFINED;
    if (gang->rules->problem)
        return GANG_REFUSED;
    if (!gang->admission.admitted)
        return GANG_UNADMITTED;
    if (gang->timed_out)
        return gang->rules->on_timeout == TIMEOUT_DISSOLVES ? GANG_LOOSE : GANG_TIMED_OUT;
    if (!gang->shortfall)
        return GANG_LOOSE;
    if (gang_declares_members(gang)) {
        if (gang->start != START_NONE)
            return GANG_LOOSE;
        return gang->total.ready ? GANG_TOGETHER : GANG_GATHERING;
    }
    if (can_make_up(gang, false))
        return GANG_TOGETHER;
    return gang->start == START_WHOLE && !can_make_up(gang, true) ? GANG_LOOSE : GANG_GATHERING;
}

/* After a restart, or the loss of a node, the room for members yet to come must be found again. */
static bool lacks_its_hold(const struct engine *engine, const struct gang *gang)
{
    return gang_declares_members(gang) && gang->shortfall && gang->total.staying &&
           !gang->timed_out && !gang->elsewhere && engine->now < gang->hold_until &&
           (!gang->unit.hold || unit_holds_for_its_crew(&gang->unit));
}

/* The crew */

static int compare_seniority(const void *first, const void *second)
{
    const struct task *a = *(const struct task *const *)first;
    const struct task *b = *(const struct task *const *)second;

    return unit_goes_before(&a->unit, &b->unit) ? -1 : a != b;
}

/* Any of berth's own members, for stand-ins to take after. */
static const struct task *find_model(const struct gang *gang)
{
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (task->pipeline)
            return task;
    }
    return NULL;
}

static void add_ready_members(struct crew *crew, struct gang *gang, size_t *added)
{
    bool declared = gang_declares_members(gang);
    VECTOR(struct task *) ready = {0};

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (task_is_ready(task))
            vector_push(&ready, task);
    }
    vector_sort(&ready, compare_seniority);
    VECTOR_EACH (task, &ready) {
        size_t role = gang_role_of(gang, *task);

        if (!declared || added[role] < crew->roles.items[role].needed) {
            crew_add(crew, *task, role);
            added[role]++;
        }
    }
    vector_free(&ready);
}

static struct crew *muster(struct gang *gang)
{
    const struct gang_rules *rules = gang->rules;
    struct crew *crew = crew_create(&gang->unit, gang, rules->roles.count);
    size_t *added = xcalloc(gang->roles.count, sizeof(*added));

    crew->needed = gang->shortfall;
    for (size_t role = 0; role < rules->roles.count; role++)
        crew->roles.items[role].needed = role_needs(gang, role);
    if (gang->stage == GANG_TOGETHER)
        add_ready_members(crew, gang, added);
    for (size_t role = 0; gang_declares_members(gang) && role < rules->roles.count; role++) {
        const struct task *model = find_model(gang);

        for (; added[role] < crew->roles.items[role].needed; added[role]++)
            crew_add_absent(crew, model, &rules->roles.items[role], role);
    }
    crew_finish(crew);
    free(added);
    return crew;
}

/* Lanes */

/* The gang is as old as its oldest living member, and has waited since its last one came. */
static struct unit rank_unit(const struct engine *engine, const struct gang *gang)
{
    const struct priority_class_object *class =
        gang->rules ? catalog_get(&engine->world.catalog, OBJECT_PRIORITY_CLASS, NULL,
                                  gang->rules->priority_class)
                    : NULL;
    struct unit unit = {.created = NEVER, .sequence = UINT64_MAX, .priority = INT32_MIN};
    const struct gang_object *object = gang_object_of(engine, gang);

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (pod_finished(task->pod) || task->pod->terminating)
            continue;
        unit.created = MIN(unit.created, task->unit.created);
        unit.sequence = MIN(unit.sequence, task->unit.sequence);
        unit.priority = MAX(unit.priority, task->pod->priority);
        if (task_is_ready(task))
            unit.waiting_since = MAX(unit.waiting_since, task->unit.waiting_since);
    }
    if (unit.sequence == UINT64_MAX)
        unit = (struct unit){.created =
                                 object && object->object.created ? object->object.created : NEVER,
                             .sequence = gang->sequence};
    if (class)
        unit.priority = class->value;
    unit.due = wait_limit_ends(
        engine, object && object->object.created ? object->object.created : unit.created, gang);
    unit.repair = gang->total.staying && gang->shortfall && !gang->timed_out &&
                  (!gang_declares_members(gang) || engine->now < gang->hold_until);
    return unit;
}

static void update_rank(struct engine *engine, struct gang *gang)
{
    struct unit ranked = rank_unit(engine, gang);
    struct unit *unit = &gang->unit;

    unit->waiting_since = ranked.waiting_since;
    if (unit->created == ranked.created && unit->sequence == ranked.sequence &&
        unit->due == ranked.due && unit->priority == ranked.priority &&
        unit->repair == ranked.repair)
        return;
    if (unit_holds_for_its_crew(unit))
        hold_drop(engine, unit->hold, "its place in line changed");
    lanes_leave(&engine->lanes, unit);
    unit->created = unit->job_created = ranked.created;
    unit->sequence = unit->job_sequence = ranked.sequence;
    unit->due = ranked.due;
    unit->priority = ranked.priority;
    unit->repair = ranked.repair;
}

static void queue_members(struct engine *engine, struct gang *gang)
{
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (!task_is_ready(task))
            continue;
        if (gang->stage != GANG_LOOSE || task->unit.repair != gang->unit.repair)
            task_stop_waiting(engine, task, "it now waits with its gang");
        if (gang->stage == GANG_LOOSE && !task->unit.lane)
            task_wait_alone(engine, task);
    }
}

/* A hold stands while it still has a seat for every pod that the unit must place. */
static bool hold_is_current(const struct gang *gang)
{
    const struct hold *hold = &gang->unit.hold->hold;

    VECTOR_EACH (seat, &hold->seats) {
        if (seat->claimant && (!task_is_ready(allocation_task(seat->claimant)) ||
                               seat->claimant->pod->shape != seat->shape))
            return false;
    }
    return gang->crew && hold->seats.count == gang->shortfall;
}

static void queue_unit(struct engine *engine, struct gang *gang, bool stage_changed)
{
    struct unit *unit = &gang->unit;
    bool seeks_room =
        gang->stage == GANG_TOGETHER ||
        (gang->stage == GANG_LOOSE && lacks_its_hold(engine, gang) && find_model(gang));
    bool renew =
        gang->members_changed || stage_changed || !unit->lane || seeks_room != !!gang->crew;

    if (!renew)
        return;
    crew_free(gang->crew);
    gang->crew = seeks_room ? muster(gang) : NULL;
    if (unit_holds_for_its_crew(unit) && !hold_is_current(gang))
        hold_drop(engine, unit->hold, "its gang changed");
    if (!seeks_room && (gang->stage == GANG_LOOSE || !gang->total.ready)) {
        lanes_leave(&engine->lanes, unit);
        return;
    }
    lanes_join(&engine->lanes, unit, &(struct lane_key){.only = unit});
    lane_set_state(&engine->lanes, unit->lane, seeks_room ? LANE_AWAKE : LANE_BARRED);
    lane_tell_again(unit);
}

void gang_update_stage(struct engine *engine, struct gang *gang, struct effects *out)
{
    enum gang_stage stage_before = gang->stage;
    size_t shortfall_before = gang->shortfall;

    if (gang->rules) {
        do {
            tally_members(gang);
            gang_update_start(engine, gang);
            gang->shortfall = count_shortfall(gang);
        } while (gang_check_deadlines(engine, gang, out));
        admission_update(engine, gang);
    } else {
        tally_members(gang);
        gang->shortfall = 0;
        admission_reset(engine, gang);
    }
    if (!gang->shortfall)
        hold_drop(engine, gang->unit.hold, "its gang is whole");
    gang->stage = choose_stage(gang);
    update_rank(engine, gang);
    queue_members(engine, gang);
    queue_unit(engine, gang, gang->stage != stage_before || gang->shortfall != shortfall_before);
}

/* Placed members */

static void warn_of_size(struct engine *engine, const struct task *task, const struct role *role)
{
    struct text asked = {0};
    struct text declared = {0};

    resources_describe(&asked, &task->pod->shape->request);
    resources_describe(&declared, &role->shape->request);
    incident_record(engine, INCIDENT_SIZE_MISMATCH, task, NO_NODE,
                    "%s asks for %s, but its role %s declares %s", task->pod->object.name,
                    text_string(&asked), role->name, text_string(&declared));
    text_free(&asked);
    text_free(&declared);
}

static bool exceeds(const struct resources *asked, const struct resources *declared)
{
    VECTOR_EACH (amount, asked) {
        if (amount->value > resources_get(declared, amount->name))
            return true;
    }
    return false;
}

void gang_note_placed(struct engine *engine, struct task *task)
{
    struct gang *gang = task->gang;
    size_t index = gang_role_of(gang, task);

    count_arrival(gang, task);
    gang_unsettle(engine, gang);
    if (!gang_declares_members(gang) || gang->warned_of_size || index == gang->rules->roles.count)
        return;

    const struct role *role = &gang->rules->roles.items[index];

    gang->warned_of_size = exceeds(&task->pod->shape->request, &role->shape->request);
    if (gang->warned_of_size)
        warn_of_size(engine, task, role);
}
