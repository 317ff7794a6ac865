/* Says why a gang waits: how many members exist, how many fit, and what stopped the rest. */
#include "base/hash.h"
#include "engine/hand_on.h"
#include "engine/node_groups.h"
#include "engine/reports.h"

static void append_name(struct text *message, const struct gang *gang)
{
    const struct gang_name *name = &gang->key.name;

    text_append(message, name->name);
    if (name->part)
        text_format(message, "/%s", name->part);
    if (name->replica)
        text_format(message, "/%s", name->replica);
}

static size_t count_existing(const struct gang *gang)
{
    return gang->total.staying + gang->total.ready + gang->total.delayed;
}

static void describe_undefined(const struct gang *gang, struct text *message)
{
    const struct task *member = gang_first_waiting(gang);

    text_append(message, "nothing defines the pod's gang ");
    append_name(message, gang);
    text_format(message, " (%s) in the namespace %s", gang->key.name.family, gang->key.namespace);
    if (member && member->pod->membership->advice)
        text_format(message, ": %s", member->pod->membership->advice);
}

static void describe_gathering(const struct gang *gang, struct text *message)
{
    size_t existing = count_existing(gang);

    text_append(message, "gang ");
    append_name(message, gang);
    text_format(message, " needs %zu members together, and %zu %s",
                gang->total.staying + gang->shortfall, existing,
                existing == 1 ? "exists" : "exist");
    for (size_t i = 0; i < gang->rules->roles.count; i++) {
        const struct role *role = &gang->rules->roles.items[i];
        const struct role_tally *tally = &gang->roles.items[i];
        size_t have = tally->staying + tally->succeeded + tally->ready + tally->delayed;

        if (have < (size_t)role->minimum)
            text_format(message, "; role %s has %zu of %d", role->name, have, role->minimum);
    }
    if (gang->total.delayed)
        text_format(message, "; %zu must wait after a failed bind", gang->total.delayed);
}

static void describe_locality(const struct locality *locality, struct text *message)
{
    for (size_t i = 0; locality && i < locality->required.count; i++)
        text_format(message, "%s%s", i ? " and " : " in one ", locality->required.items[i]);
    if (locality && locality->tiers == TIERS_REQUIRED)
        text_append(message, " in one network domain");
}

struct request gang_find_obstacle(struct search *search, struct bitmap *bounds)
{
    const struct crew *crew = search->crew;

    if (crew->locality)
        node_groups_find_nearest(search, bounds);
    else
        bounds = NULL;
    if (search_greedily(search, bounds, (struct manner){.to_the_end = true}))
        return (struct request){0};
    VECTOR_EACH (member, &crew->members) {
        const struct task *failed = crew->kinds.items[member->kind].failed;

        if (failed && crew_wants(crew, member))
            return (struct request){failed->pod, failed->pipeline, bounds};
    }
    return (struct request){0};
}

static uint64_t describe_lack_of_room(struct engine *engine, struct gang *gang,
                                      struct text *message)
{
    struct crew *crew = gang->crew;
    struct bitmap bounds = {0};
    struct search search;
    uint64_t cause = gang->gave_up;

    holds_show_to(engine, &gang->unit);
    search_begin(&search, engine, crew, NULL);

    struct request obstacle = gang_find_obstacle(&search, &bounds);
    size_t fitting = gang->total.staying + crew->placed;

    if (obstacle.pod) {
        cause += diagnose_request(engine, &obstacle, message);
        text_append(message, " ");
    }
    search_undo(&search);
    search_end(&search);
    bitmap_free(&bounds);

    text_append(message, "Gang ");
    append_name(message, gang);
    text_format(message, " needs %zu members together", gang->total.staying + gang->shortfall);
    describe_locality(crew->locality, message);
    text_format(message, ": %zu %s and %zu %s.", count_existing(gang),
                count_existing(gang) == 1 ? "exists" : "exist", fitting,
                fitting == 1 ? "fits" : "fit");
    if (gang->gave_up)
        text_append(message, " The search for another arrangement gave up, so one may exist.");
    hand_on_describe(engine, &gang->unit, message);
    return cause;
}

void gang_diagnose(struct engine *engine, struct gang *gang, struct diagnosis *out)
{
    struct text *message = &out->message;
    uint64_t cause = 0;

    switch (gang->stage) {
    case GANG_UNDEFINED:
        out->reason = REASON_GANG_UNDEFINED;
        describe_undefined(gang, message);
        break;
    case GANG_UNADMITTED:
        text_append(message, "gang ");
        append_name(message, gang);
        text_format(message, " is not admitted: %s", text_string(&gang->admission.refusal.message));
        out->reason = gang->admission.refusal.reason;
        cause = gang->admission.refusal.cause;
        break;
    case GANG_REFUSED:
        out->reason = REASON_UNSUPPORTED;
        text_append(message, gang->rules->problem);
        cause = hash_string(gang->rules->problem, 0);
        break;
    case GANG_GATHERING:
        out->reason = REASON_MEMBERS_MISSING;
        describe_gathering(gang, message);
        cause = gang->total.delayed ? 2 : 0;
        break;
    case GANG_TIMED_OUT:
        out->reason = REASON_GANG_TIMED_OUT;
        text_append(message, "gang ");
        append_name(message, gang);
        text_append(message, " did not start before its time-out");
        break;
    case GANG_TOGETHER:
    case GANG_LOOSE:
        out->reason = REASON_UNSCHEDULABLE;
        cause = describe_lack_of_room(engine, gang, message);
        break;
    }
    out->cause = hash_string(reason_name(out->reason), cause) | 1;
}
