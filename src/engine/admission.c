#include "base/hash.h"
#include "engine/crew.h"
#include "engine/quota.h"
#include "model/quantity.h"

#define PROMISE_TIME SECONDS(900)

static struct gang *gang_of(struct admission *admission)
{
    return CONTAINER_OF(admission, struct gang, admission);
}

static void enlist(struct engine *engine, struct admission *admission, struct list *list)
{
    if (admission->list == list)
        return;
    if (admission->list)
        list_remove(admission->list, &admission->link);
    admission->list = list;
    if (list)
        list_append(list, &admission->link);
    engine->admissions.stale = true;
}

void admission_reset(struct engine *engine, struct gang *gang)
{
    struct admission *admission = &gang->admission;

    enlist(engine, admission, NULL);
    timer_cancel(&engine->timers, &admission->lapse);
    text_free(&admission->refusal.message);
    *admission = (struct admission){0};
}

static void lapse(struct engine *engine, struct timer *timer)
{
    gang_unsettle(engine, gang_of(CONTAINER_OF(timer, struct admission, lapse)));
}

static void hear_again(struct engine *engine, struct timer *timer)
{
    (void)timer;
    engine->admissions.stale = true;
}

static void admit(struct engine *engine, struct admission *admission)
{
    admission->admitted = true;
    admission->admitted_at = engine->now;
    text_free(&admission->refusal.message);
    admission->refusal = (struct diagnosis){0};
}

void admission_update(struct engine *engine, struct gang *gang)
{
    struct admission *admission = &gang->admission;
    const struct gang_object *object = gang_object_of(engine, gang);
    bool declares = gang->rules->minimum_resources.count > 0;
    bool open = gang->job && !job_is_refused(gang->job);
    bool has_pods = gang->total.staying || gang->total.ready || gang->total.delayed;

    if (!admission->admitted &&
        (gang->ever_started || gang->total.staying || (object && object->shown_admitted) ||
         (open && (!declares || engine->policy->queues.admission.admit_all))))
        admit(engine, admission);

    millis lapses = admission->admitted_at + PROMISE_TIME;
    bool expected = !gang->ever_started && engine->now < lapses;
    bool eligible = declares && open && !gang->rules->problem;

    if (eligible && !admission->admitted)
        enlist(engine, admission, &engine->admissions.applicants);
    else if (eligible && (has_pods || expected) && (!admission->hopeless || gang->total.staying))
        enlist(engine, admission, &engine->admissions.promised);
    else
        enlist(engine, admission, NULL);
    if (admission->list == &engine->admissions.promised && !has_pods)
        timer_set(&engine->timers, &admission->lapse, lapses, lapse);
    else if (admission->admitted)
        timer_cancel(&engine->timers, &admission->lapse);
}

/* Gangs that can never be placed */

static size_t copies_on_empty_node(const struct cluster *cluster, const struct shape *shape,
                                   int node)
{
    int64_t copies = INT32_MAX;

    if (shape->devices)
        copies = (int64_t)devices_idle_capacity(cluster_node(cluster, node), shape->devices);
    VECTOR_EACH (amount, &shape->request) {
        const struct column *column = cluster_column(cluster, amount->name);

        copies = MIN(copies, column ? column->allocatable[node] / amount->value : 0);
    }
    return (size_t)copies;
}

static bool kind_could_ever_fit(struct engine *engine, const struct member_kind *kind)
{
    const struct task *example = kind->example;
    const struct bitmap *nodes =
        &placer_ranking(&engine->placer, example->pod->shape, example->pipeline)->screen->passing;
    size_t copies = 0;

    for (int node = bitmap_next(nodes, 0); node >= 0 && copies < kind->mandatory;
         node = bitmap_next(nodes, node + 1))
        copies += copies_on_empty_node(&engine->world.cluster, example->pod->shape, node);
    return copies >= kind->mandatory;
}

bool crew_could_ever_fit(struct engine *engine, const struct crew *crew)
{
    VECTOR_EACH (kind, &crew->kinds) {
        if (!kind_could_ever_fit(engine, kind))
            return false;
    }
    return true;
}

void admission_note_failure(struct engine *engine, struct gang *gang)
{
    /* Planning a reservation knows of every rule, but comes only after a wait. */
    bool hopeless =
        gang->unit.lane->reserve_backoff && !gang->unit.hold && !engine->holds.ranked.count;

    if (!gang->rules->minimum_resources.count)
        return;
    hopeless = hopeless || !crew_could_ever_fit(engine, gang->crew);
    if (hopeless != gang->admission.hopeless)
        gang_unsettle(engine, gang);
    gang->admission.hopeless = hopeless;
}

/* Hearing applicants */

struct hearing {
    struct engine *engine;
    struct tally spoken_for; /* in the whole cluster: used, or promised and not yet used */
    VECTOR(struct gang *) promised;
};

/* What a gang uses beyond its promise could be taken back, so that counts in others' favour. */
static void count_promise(struct hearing *hearing, struct gang *gang)
{
    const struct payer *payer = &gang->job->payer;

    vector_push(&hearing->promised, gang);
    VECTOR_EACH (amount, &gang->rules->minimum_resources) {
        wide_amount unused = amount->value - tally_get(&payer->own.used, amount->name);

        tally_add_amount(&hearing->spoken_for, amount->name, MAX(unused, 0));
        VECTOR_EACH (account, &payer->shared)
            tally_add_amount(&account_quota(*account)->promised, amount->name, unused);
    }
}

static bool refuse(struct diagnosis *out, enum reason reason, const char *obstacle,
                   const struct amount *asked, wide_amount left)
{
    char figure[QUANTITY_TEXT_SIZE];

    out->reason = reason;
    text_format(&out->message, "%s too little %s", obstacle, asked->name);
    out->cause = hash_string(text_string(&out->message), reason) | 1;
    text_format(&out->message, ": %s", amount_format(asked->name, narrow_amount(left), figure));
    text_format(&out->message, ", and the gang needs %s",
                amount_format(asked->name, asked->value, figure));
    return false;
}

static bool fits_resource_quotas(const struct hearing *hearing, const struct gang *gang,
                                 const struct amount *asked, struct diagnosis *out)
{
    const struct catalog *catalog = &hearing->engine->world.catalog;

    LIST_EACH (entry, &catalog->entries[OBJECT_RESOURCE_QUOTA], struct catalog_entry, link) {
        const struct resource_quota *quota = (const struct resource_quota *)entry->object;
        const struct amount *hard = resources_find(&quota->hard, asked->name);

        if (entry->key.namespace != gang->key.namespace || !hard)
            continue;

        wide_amount left = hard->value - resources_get(&quota->used, asked->name);

        VECTOR_EACH (other, &hearing->promised) {
            wide_amount unused = resources_get(&(*other)->rules->minimum_resources, asked->name);

            if ((*other)->key.namespace == gang->key.namespace && !(*other)->members.count)
                left -= unused;
        }
        if (left < asked->value && !gang->members.count)
            return refuse(out, REASON_QUEUE_QUOTA, "the namespace's ResourceQuota leaves", asked,
                          left);
    }
    return true;
}

static bool is_admissible(const struct hearing *hearing, const struct gang *gang,
                          struct diagnosis *out)
{
    struct engine *engine = hearing->engine;
    const struct admission_policy *policy = &engine->policy->queues.admission;
    struct overdraft overdraft = quota_check(engine, gang->job, &gang->rules->minimum_resources);

    if (overdraft.quota) {
        overdraft_describe(engine->policy, &overdraft, out);
        return false;
    }
    VECTOR_EACH (asked, &gang->rules->minimum_resources) {
        wide_amount total = cluster_total(engine, asked->name);
        wide_amount left =
            total * policy->overcommit_percent / 100 - tally_get(&hearing->spoken_for, asked->name);

        /* Controllers list counts of objects, and limits, that no node offers. */
        if (!asked->value || !resource_is_of_nodes(asked->name))
            continue;
        if (total < asked->value)
            return refuse(out, REASON_UNSCHEDULABLE, "the whole cluster has", asked, total);
        if (policy->overcommit_percent && left < asked->value && engine->now < gang->unit.due)
            return refuse(out, REASON_UNSCHEDULABLE, "running and admitted work leaves", asked,
                          left);
        if (policy->check_resource_quotas && !fits_resource_quotas(hearing, gang, asked, out))
            return false;
    }
    return true;
}

static void hear(struct hearing *hearing, struct gang *gang)
{
    struct engine *engine = hearing->engine;
    struct admission *admission = &gang->admission;
    uint64_t last_cause = admission->refusal.cause;

    text_truncate(&admission->refusal.message, 0);
    if (is_admissible(hearing, gang, &admission->refusal)) {
        admit(engine, admission);
        enlist(engine, admission, &engine->admissions.promised);
        count_promise(hearing, gang);
    } else if (engine->now < gang->unit.due && gang->unit.due != NEVER) {
        timer_set(&engine->timers, &admission->lapse, gang->unit.due, hear_again);
    }
    if (admission->refusal.cause != last_cause || admission->admitted)
        gang_disturb(engine, gang);
}

static int compare_applicants(const void *first, const void *second)
{
    const struct gang *a = *(const struct gang *const *)first;
    const struct gang *b = *(const struct gang *const *)second;

    return unit_goes_before(&a->unit, &b->unit) ? -1 : a != b;
}

static void count_cluster_usage(const struct cluster *cluster, struct tally *out)
{
    VECTOR_EACH (column, &cluster->columns) {
        wide_amount used = 0;

        for (size_t node = 0; node < cluster->width; node++)
            used += column->used[node];
        tally_add_amount(out, column->name, used);
    }
}

void admissions_review(struct engine *engine)
{
    struct admissions *admissions = &engine->admissions;
    struct hearing hearing = {.engine = engine};
    VECTOR(struct gang *) applicants = {0};

    if (!admissions->stale || !admissions->applicants.count)
        return;
    holds_hide(&engine->holds);
    if (engine->policy->queues.admission.overcommit_percent)
        count_cluster_usage(&engine->world.cluster, &hearing.spoken_for);
    LIST_EACH (admission, &admissions->promised, struct admission, link)
        count_promise(&hearing, gang_of(admission));
    LIST_EACH (admission, &admissions->applicants, struct admission, link)
        vector_push(&applicants, gang_of(admission));
    vector_sort(&applicants, compare_applicants);
    VECTOR_EACH (gang, &applicants)
        hear(&hearing, *gang);

    VECTOR_EACH (gang, &hearing.promised) {
        VECTOR_EACH (account, &(*gang)->job->payer.shared)
            tally_free(&account_quota(*account)->promised);
    }
    vector_free(&applicants);
    vector_free(&hearing.promised);
    tally_free(&hearing.spoken_for);
    admissions->stale = false;
}
