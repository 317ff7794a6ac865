/* The facts about a gang that go in its object's status, reported when they change. */
#include "engine/reports.h"

static struct gang_status gather_facts(const struct gang *gang)
{
    struct gang_status status = {
        .minimum = gang->rules ? gang->rules->minimum : 0,
        .admitted = gang->admission.admitted,
        .started = gang->ever_started,
        .timed_out = gang->timed_out,
    };

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        const struct pod *pod = task->pod;

        if (pod_finished(pod)) {
            status.succeeded += pod->phase == POD_SUCCEEDED;
            status.failed += pod->phase == POD_FAILED;
        } else if (task->allocation.bound) {
            status.bound++;
            status.running += pod->phase == POD_RUNNING;
        } else {
            status.waiting++;
            status.gated += pod->gates != NULL;
        }
    }
    return status;
}

static bool same_facts(const struct gang_status *a, const struct gang_status *b)
{
    return a->minimum == b->minimum && a->waiting == b->waiting && a->bound == b->bound &&
           a->succeeded == b->succeeded && a->failed == b->failed && a->running == b->running &&
           a->gated == b->gated && a->admitted == b->admitted && a->started == b->started &&
           a->timed_out == b->timed_out;
}

/* A group whose pods all name another scheduler has its status from that one. */
static bool is_anothers(const struct gang *gang)
{
    LIST_EACH (task, &gang->members, struct task, in_gang) {
        if (task->pipeline)
            return false;
    }
    return gang->members.count > 0;
}

void gang_update_status(struct engine *engine, struct gang *gang)
{
    if (gang->key.name.part || !gang_object_of(engine, gang) || gang->elsewhere ||
        is_anothers(gang)) {
        list_discard(&engine->gangs.to_report, &gang->to_report);
        return;
    }

    struct gang_status facts = gather_facts(gang);

    gang->status_owed |= !same_facts(&facts, &gang->status);
    gang->status = facts;
    if (!list_holds(&engine->gangs.to_report, &gang->to_report))
        list_append(&engine->gangs.to_report, &gang->to_report);
}

static bool report(struct engine *engine, struct gang *gang, const struct diagnosis *diagnosis,
                   struct effects *out)
{
    uint64_t cause = diagnosis ? diagnosis->cause : 0;

    if (!gang->status_owed && cause == gang->reported_cause)
        return false;

    struct gang_status *status = arena_new(&out->arena, struct gang_status);
    struct effect effect = {EFFECT_GANG_STATUS, .gang = gang_object_of(engine, gang),
                            .status = status};

    *status = gang->status;
    status->unschedulable = diagnosis && diagnosis->reason == REASON_UNSCHEDULABLE;
    status->message = diagnosis ? arena_copy(&out->arena, text_string(&diagnosis->message))
                                : bindings_describe_gang(engine, gang, &out->arena);
    gang->status_owed = false;
    gang->reported_cause = cause;
    vector_push(&out->list, effect);
    return true;
}

/* NULL if it doesn't wait. A gang with no pods has no lane, but may well be refused. */
static const struct diagnosis *find_cause(struct engine *engine, struct gang *gang,
                                          struct diagnosis *scratch)
{
    if (gang->stage == GANG_REFUSED || gang->stage == GANG_UNADMITTED) {
        diagnose_unit(engine, &gang->unit, scratch);
        return scratch;
    }
    if (gang->stage == GANG_LOOSE || !gang->unit.lane)
        return NULL;
    return reports_diagnosis(engine, gang->unit.lane);
}

size_t gangs_report(struct engine *engine, size_t limit, struct effects *out)
{
    struct diagnosis scratch = {0};
    size_t reported = 0;

    while (reported < limit && engine->gangs.to_report.count) {
        struct gang *gang = LIST_FIRST_ITEM(&engine->gangs.to_report, struct gang, to_report);

        reported += report(engine, gang, find_cause(engine, gang, &scratch), out);
        list_remove(&engine->gangs.to_report, &gang->to_report);
    }
    text_free(&scratch.message);
    return reported;
}
