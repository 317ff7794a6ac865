#include "engine/quota.h"

#include "base/hash.h"
#include "engine/crew.h"
#include "model/quantity.h"

/* Limits */

static const struct queue_limit *find_limit(const struct queue *queue, struct quota_holder holder)
{
    VECTOR_EACH (limit, &queue->settings.limits) {
        if (holder.user ? atoms_contain(&limit->users, holder.user)
                        : holder.group && atoms_contain(&limit->groups, holder.group))
            return limit;
    }
    return NULL;
}

/* A job is charged to one group: the first of its own that a limit names, from the leaf up. */
static atom charged_group(const struct job *job, atom anyone)
{
    for (const struct queue *queue = job->queue; queue; queue = queue->parent) {
        VECTOR_EACH (limit, &queue->settings.limits) {
            VECTOR_EACH (group, &limit->groups) {
                if (atoms_contain(&job->submitter.groups, *group))
                    return *group;
            }
        }
        if (find_limit(queue, (struct quota_holder){.group = anyone}))
            break;
    }
    return anyone;
}

static void join_limit(struct job *job, struct queue *queue, struct quota_holder holder,
                       const struct queue_limit *limit)
{
    if (!limit)
        return;

    struct quota *quota = map_get_bytes(&queue->limits, &holder, sizeof(holder));

    if (!quota) {
        quota = xcalloc(1, sizeof(*quota));
        quota->queue = queue;
        quota->limit = limit;
        quota->holder = (struct quota_holder){atom_retain(holder.user), atom_retain(holder.group)};
        map_put_bytes(&queue->limits, &quota->holder, sizeof(holder), quota);
    }
    quota->jobs++;
    payer_join(&job->payer, &quota->account);
    job->limited = job->sets_itself_apart = true;
}

void quotas_join(struct job *job)
{
    atom anyone = atom_find("*");
    struct quota_holder user = {.user = job->submitter.user};
    struct quota_holder group = {.group = charged_group(job, anyone)};

    job->limited = false;
    job->sets_itself_apart = job->queue->settings.job_order == JOBS_FAIR;
    for (struct queue *queue = job->queue; queue; queue = queue->parent) {
        const struct queue_limit *of_user = find_limit(queue, user);

        payer_join(&job->payer, &queue->quota.account);
        job->limited |=
            queue->settings.maximum.count || queue->settings.max_jobs || queue->withheld.count;
        job->sets_itself_apart |= queue->settings.max_jobs > 0;
        join_limit(job, queue, user,
                   of_user ? of_user : find_limit(queue, (struct quota_holder){.user = anyone}));
        join_limit(job, queue, group, find_limit(queue, group));
    }
}

void quota_leave(struct job *job)
{
    struct quota *quota = account_quota(payer_leave(&job->payer));

    if (!quota->limit || --quota->jobs)
        return;
    map_remove_bytes(&quota->queue->limits, &quota->holder, sizeof(quota->holder));
    atom_release(quota->holder.user);
    atom_release(quota->holder.group);
    account_free(&quota->account);
    free(quota);
}

/* Checking */

wide_amount cluster_total(struct engine *engine, atom resource)
{
    const struct cluster *cluster = &engine->world.cluster;

    if (engine->totals_epoch != cluster->node_epoch) {
        engine->totals_epoch = cluster->node_epoch;
        tally_free(&engine->totals);
        BITMAP_EACH (node, &cluster->present)
            tally_add(&engine->totals, &cluster_node(cluster, node)->allocatable, 1);
    }
    return tally_get(&engine->totals, resource);
}

static struct overdraft exceeds(struct quota *quota, const struct amount *asked,
                                wide_amount maximum)
{
    wide_amount used = tally_get(&quota->account.used, asked->name);
    wide_amount held =
        tally_get(&quota->account.held, asked->name) + tally_get(&quota->promised, asked->name);

    if (!asked->value || used + held + asked->value <= maximum)
        return (struct overdraft){0};
    return (struct overdraft){quota,
                              asked->name,
                              narrow_amount(used),
                              narrow_amount(held),
                              narrow_amount(maximum),
                              .asked = asked->value};
}

/* What a queue's siblings are guaranteed comes off what their parent can have. */
static struct overdraft check_withheld(struct engine *engine, struct queue *queue,
                                       const struct amount *asked)
{
    wide_amount withheld = tally_get(&queue->parent->withheld, asked->name);

    if (queue->settings.withholds_guarantee && !queue->draining)
        withheld -= resources_get(&queue->settings.guaranteed, asked->name);
    if (withheld <= 0)
        return (struct overdraft){0};

    wide_amount whole = cluster_total(engine, asked->name);
    bool of_cluster = true;

    for (const struct queue *above = queue->parent; above; above = above->parent) {
        const struct amount *maximum = resources_find(&above->settings.maximum, asked->name);

        if (maximum && maximum->value <= whole) {
            whole = maximum->value;
            of_cluster = false;
        }
    }

    int64_t own = resources_get(&queue->settings.guaranteed, asked->name);
    struct overdraft overdraft = exceeds(&queue->quota, asked, MAX(whole - withheld, own));

    overdraft.of_cluster = of_cluster;
    return overdraft;
}

static size_t cap_on_jobs(const struct quota *quota)
{
    return (size_t)(quota->limit ? quota->limit->max_jobs : quota->queue->settings.max_jobs);
}

bool job_would_lose_its_place(const struct job *job)
{
    bool over = false;

    VECTOR_EACH (account, &job->payer.shared) {
        size_t cap = cap_on_jobs(account_quota(*account));

        over = over || (cap && (*account)->running_jobs > cap);
    }
    if (!over || !job->payer.allocations)
        return false;
    LIST_EACH (task, &job->tasks, struct task, in_job) {
        if (task_is_staying(task))
            return false;
    }
    return true;
}

static struct overdraft check_caps(struct quota *quota, const struct job *job,
                                   const struct resources *request)
{
    const struct queue_settings *settings = &quota->queue->settings;
    const struct resources *maximums = quota->limit ? &quota->limit->maximum : &settings->maximum;
    size_t max_jobs = cap_on_jobs(quota);
    struct overdraft overdraft = {0};

    if (max_jobs && !job->payer.allocations && quota->account.running_jobs >= max_jobs)
        return (struct overdraft){quota, .used = (int64_t)quota->account.running_jobs,
                                  .maximum = (int64_t)max_jobs, .asked = 1};
    VECTOR_EACH (maximum, maximums) {
        const struct amount *asked = resources_find(request, maximum->name);

        if (asked && !overdraft.quota)
            overdraft = exceeds(quota, asked, maximum->value);
    }
    return overdraft;
}

struct overdraft quota_check(struct engine *engine, const struct job *job,
                             const struct resources *request)
{
    struct overdraft overdraft = {0};

    if (!job_is_limited(job))
        return overdraft;
    for (size_t i = 0; i < job->payer.shared.count && !overdraft.quota; i++)
        overdraft = check_caps(account_quota(job->payer.shared.items[i]), job, request);
    for (struct queue *queue = job->queue; queue->parent; queue = queue->parent) {
        for (size_t i = 0; queue->parent->withheld.count && i < request->count && !overdraft.quota;
             i++)
            overdraft = check_withheld(engine, queue, &request->items[i]);
    }
    return overdraft;
}

struct overdraft quota_check_unit(struct engine *engine, const struct unit *unit)
{
    if (!unit->of_gang)
        return quota_check(engine, unit_task(unit)->job, &unit_task(unit)->pod->shape->request);

    const struct gang *gang = unit_gang(unit);
    struct arena arena = {0};

    if (!job_is_limited(gang->job))
        return (struct overdraft){0};

    struct resources request = crew_least_request(gang->crew, &arena);
    struct overdraft overdraft = quota_check(engine, gang->job, &request);

    arena_free(&arena);
    return overdraft;
}

void overdraft_describe(const struct policy *policy, const struct overdraft *overdraft,
                        struct diagnosis *out)
{
    const struct quota *quota = overdraft->quota;
    atom unit = overdraft->resource ? overdraft->resource : RESOURCE_PODS;
    struct text *message = &out->message;
    char figure[QUANTITY_TEXT_SIZE];

    if (quota->holder.user)
        text_format(message, "the limit for the user %s in ", quota->holder.user);
    else if (quota->holder.group)
        text_format(message, "the limit for the group %s in ", quota->holder.group);
    text_format(message, "queue %s ", quota->queue->path);
    if (overdraft->of_cluster)
        text_format(message, "has all the %s that other queues' guarantees leave", unit);
    else
        text_format(message, "allows no more %s",
                    overdraft->resource ? unit : "running applications");

    out->reason = overdraft->of_cluster ? REASON_UNSCHEDULABLE : REASON_QUEUE_QUOTA;
    out->cause = hash_string(text_string(message), out->reason) | 1;
    text_format(message, ": used %s", policy_format_amount(policy, unit, overdraft->used, figure));
    if (overdraft->held)
        text_format(message, ", held %s",
                    policy_format_amount(policy, unit, overdraft->held, figure));
    text_format(message, ", max %s",
                policy_format_amount(policy, unit, overdraft->maximum, figure));
    text_format(message, ", asked %s",
                policy_format_amount(policy, unit, overdraft->asked, figure));
}

/* Waiting */

void overdraft_join(struct engine *engine, struct overdraft *awaited, const struct overdraft *other)
{
    if (!other->quota)
        return;

    bool of_cluster = awaited->of_cluster || other->of_cluster;

    /* A lane awaits one quota, and the root's hears of every release. */
    if (awaited->quota &&
        (awaited->quota != other->quota || !awaited->resource != !other->resource))
        *awaited = (struct overdraft){&engine->queues.root->quota, .resource = RESOURCE_PODS};
    else
        *awaited = *other;
    awaited->of_cluster = of_cluster;
}

void quota_await(struct lane *lane, const struct overdraft *overdraft)
{
    struct quota *quota = overdraft->quota;

    lane->awaited_quota = overdraft->resource ? &quota->short_of_resources : &quota->short_of_jobs;
    lane->awaits_nodes = overdraft->of_cluster;
    list_append(lane->awaited_quota, &lane->on_quota);
}

static void wake_all(struct engine *engine, const struct list *sleepers)
{
    LIST_EACH (lane, sleepers, struct lane, on_quota)
        lane_set_state(&engine->lanes, lane, LANE_AWAKE);
}

void quotas_note_release(struct engine *engine, const struct job *job)
{
    engine->usage_changed = true;
    engine->admissions.stale = true;
    if (!job)
        return;
    VECTOR_EACH (account, &job->payer.shared) {
        wake_all(engine, &account_quota(*account)->short_of_resources);
        if (!job->payer.allocations)
            wake_all(engine, &account_quota(*account)->short_of_jobs);
    }
}
