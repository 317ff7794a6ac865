#include "support/evictions.h"

static bool is_victim(const struct sim *sim, const struct record *record)
{
    return record->object->kind == OBJECT_POD && *sim_eviction(sim, record->name);
}

const char *sim_victims(struct sim *sim)
{
    const char *names = "";

    LIST_EACH (record, &sim->store.records, struct record, link) {
        if (is_victim(sim, record))
            names = sim_format(sim, "%s%s%s", names, *names ? " " : "", record->name);
    }
    return names;
}

const char *sim_step_victims(struct sim *sim)
{
    sim_step(sim);
    return sim_victims(sim);
}

size_t sim_end_victims(struct sim *sim)
{
    LIST_EACH (record, &sim->store.records, struct record, link) {
        if (is_victim(sim, record))
            sim_delete(sim, "Pod", record->name);
    }
    return sim_step(sim);
}

const char *sim_nomination(const struct sim *sim, const char *pod)
{
    atom node = sim_get_pod(sim, pod)->nominated_node;

    return node ? node : "";
}

const char *sim_preemption_verdict(struct sim *sim, const char *pod)
{
    struct explanation explanation;

    assert_true(
        engine_explain(sim->engine, sim_get_pod(sim, pod)->object.uid, &sim->arena, &explanation));
    return explanation.preemption ? explanation.preemption : "";
}

void sim_budget(struct sim *sim, const char *name, int allowed)
{
    sim_apply(sim,
              "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, "
              "spec: {selector: {matchLabels: {app: %s}}}, status: {disruptionsAllowed: %d}}",
              name, name, allowed);
}
