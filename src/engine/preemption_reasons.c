/* Says why evicting would or wouldn't help a unit. */
#include <inttypes.h>

#include "engine/eviction_plan.h"
#include "engine/nomination.h"

enum {
    VICTIMS_NAMED = 3
};

/* Each follows "3 pods". */
static const char *const IMMUNITY_TEXT[IMMUNITY_COUNT] = {
    [IMMUNE_AS_KIN] = "of its own job",
    [IMMUNE_AS_LEAVING] = "already ending",
    [IMMUNE_AS_SYSTEM] = "critical or tied to a node",
    [IMMUNE_AS_FOREIGN] = "of another scheduler",
    [IMMUNE_BY_PRIORITY] = "of no lower priority",
    [IMMUNE_BY_SHARE] = "in a queue that is within its share",
    [IMMUNE_AS_RECLAIMER] = "in room that a queue has reclaimed",
    [IMMUNE_BY_QUEUE] = "in a queue that it has no claim on",
    [IMMUNE_BY_CHOICE] = "not marked as preemptible",
    [IMMUNE_AS_UNBOUND] = "only just placed",
    [IMMUNE_AS_YOUNG] = "within a minimum run time",
    [IMMUNE_AS_UNDELETABLE] = "that could not be deleted",
};

static void append_pods(struct text *text, size_t count)
{
    text_format(text, "%zu %s", count, count == 1 ? "pod" : "pods");
}

static void describe_success(const struct eviction_plan *plan, struct text *text)
{
    const struct engine *engine = plan->bid.engine;
    size_t count = plan->toll.victims.count;
    millis wait = preemption_allowed_at(engine, plan->bid.unit) - engine->now;

    text_append(text, count ? "Evicting " : "Pods that are already ending will make room");
    for (size_t i = 0; i < count && i < VICTIMS_NAMED; i++) {
        const struct object *object = &plan->toll.victims.items[i].task->pod->object;

        text_format(text, "%s%s/%s", i ? ", " : "", object->namespace, object->name);
    }
    if (count > VICTIMS_NAMED)
        text_format(text, " and %zu more", count - VICTIMS_NAMED);
    text_append(text, count ? " would make room." : ".");
    if (count && wait > 0)
        text_format(text, " It must wait %" PRId64 " s more before it evicts.",
                    (wait - 1) / SECONDS(1) + 1);
}

/* Counts the pods on the nodes that the unit could use, by immunity. False if there is no such
 * node. */
static bool survey(struct bid *bid, size_t counts[static IMMUNITY_COUNT])
{
    struct engine *engine = bid->engine;
    struct bitmap nodes = {0};
    struct bitmap hopeful = {0};
    enum ground ground;

    bitmap_resize(&nodes, engine->world.cluster.width);
    VECTOR_EACH (kind, &bid->crew->kinds) {
        struct request request = {kind->example->pod, kind->example->pipeline, NULL};

        placer_find_hopeful(&engine->placer, &request, &hopeful);
        bitmap_or(&nodes, &hopeful);
    }
    BITMAP_EACH (node, &nodes) {
        LIST_EACH (allocation, &engine->world.cluster.sites[node]->allocations, struct allocation,
                   on_site) {
            const struct task *task = allocation_task(allocation);

            counts[bid_judge(bid, task, task, &ground)]++;
        }
    }

    bool any = bitmap_next(&nodes, 0) != NO_NODE;

    bitmap_free(&nodes);
    bitmap_free(&hopeful);
    return any;
}

static void describe_immune(const size_t counts[static IMMUNITY_COUNT], struct text *text)
{
    bool any = false;

    for (size_t immunity = NOT_IMMUNE + 1; immunity < IMMUNITY_COUNT; immunity++) {
        if (!counts[immunity])
            continue;
        text_append(text, any ? ", " : " It may not evict ");
        append_pods(text, counts[immunity]);
        text_format(text, " %s", IMMUNITY_TEXT[immunity]);
        any = true;
    }
    text_append(text, any ? "." : "");
}

static void describe_failure(struct eviction_plan *plan, struct text *text)
{
    size_t counts[IMMUNITY_COUNT] = {0};

    if (!survey(&plan->bid, counts)) {
        text_append(text, "Evicting would not help: no node would take it even if empty.");
        return;
    }
    if (counts[NOT_IMMUNE]) {
        text_append(text, "Evicting would not help: it may evict ");
        append_pods(text, counts[NOT_IMMUNE]);
        text_append(text, " on the nodes that it can use, and would still not fit.");
    } else {
        text_append(text, "There is no victim on the nodes that it can use.");
    }
    describe_immune(counts, text);
    if (plan->toll.met_budget)
        text_append(text, " A disruption budget forbids some evictions.");
    if (plan->toll.met_guarantee)
        text_append(text, " Some evictions would leave a queue below its guarantee.");
    if (plan->toll.met_immune_member)
        text_append(text, " Some victims could only go with others that may not be evicted.");
    if (bitmap_count(&plan->bid.reserved))
        text_append(text, " Some nodes are reserved for more urgent work.");
}

const char *preemption_explain(struct engine *engine, struct unit *unit, struct arena *arena)
{
    struct eviction_plan plan;
    struct text text = {0};

    if (unit_is_nominated(unit))
        return "Room is held for it, and it starts when the pods that are leaving have gone.";
    if (preemption_refusal(engine, unit))
        return preemption_refusal(engine, unit);
    engine->preemption.demand_known = false;
    if (eviction_plan_make(&plan, engine, unit, NULL))
        describe_success(&plan, &text);
    else
        describe_failure(&plan, &text);
    eviction_plan_end(&plan);

    const char *explanation = arena_copy(arena, text_string(&text));

    text_free(&text);
    return explanation;
}
