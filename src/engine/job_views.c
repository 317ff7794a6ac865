/* Read-only pictures of jobs and their gangs. */
#include <strings.h>

#include "engine/paging.h"

static const struct task *first_task(const struct job *job)
{
    return LIST_FIRST_ITEM(&job->tasks, struct task, in_job);
}

static enum job_state state_of(const struct job *job)
{
    const struct task *first = first_task(job);

    if (job->payer.allocations)
        return JOB_RUNNING;
    if (job->rejected)
        return JOB_REJECTED;
    if (first && first->failing)
        return JOB_FAILED;
    return job->backlog.pods || (!first && job->gangs) ? JOB_ACCEPTED : JOB_COMPLETING;
}

/* Views */

static const struct gang_view *view_gang(const struct gang *gang, struct arena *arena)
{
    static const char *const stages[] = {
        [GANG_UNDEFINED] = "undefined",   [GANG_REFUSED] = "refused",
        [GANG_UNADMITTED] = "unadmitted", [GANG_GATHERING] = "gathering",
        [GANG_TOGETHER] = "placing",      [GANG_LOOSE] = "started",
        [GANG_TIMED_OUT] = "timedOut",
    };
    struct gang_view *view = arena_new(arena, struct gang_view);

    *view = (struct gang_view){stages[gang->stage], gang->rules ? gang->rules->minimum : 0,
                               gang->members.count};
    return view;
}

/* A gang with no pods has no lane, but may well have been turned down. */
static struct wait_view view_wait_without_pods(const struct job *job, const struct gang *gang,
                                               struct arena *arena)
{
    struct wait_view view = {0};

    if (job_is_refused(job)) {
        view.reason = job->reason;
        view.message = arena_copy(arena, job->refusal);
    } else if (gang && gang->stage == GANG_UNADMITTED && gang->admission.refusal.cause) {
        view.reason = gang->admission.refusal.reason;
        view.message = arena_copy(arena, text_string(&gang->admission.refusal.message));
    } else if (gang && gang->stage == GANG_REFUSED && gang->rules && gang->rules->problem) {
        view.reason = REASON_UNSUPPORTED;
        view.message = arena_copy(arena, gang->rules->problem);
    }
    return view;
}

static atom charged_group(const struct job *job)
{
    VECTOR_EACH (account, &job->payer.shared) {
        if (account_quota(*account)->holder.group)
            return account_quota(*account)->holder.group;
    }
    return NULL;
}

static struct job_view view_job(const struct job *job, struct arena *arena)
{
    const struct task *oldest = backlog_oldest_of_job(job);
    const struct task *example = oldest ? oldest : first_task(job);
    const struct gang *gang = job->key.gang || !example ? job->key.gang : example->gang;

    return (struct job_view){
        .id = job->number,
        .namespace = arena_retain(arena, job->key.namespace),
        .name = arena_retain(arena, job->name),
        .queue = job->rejected ? NULL : arena_retain(arena, job->queue->path),
        .user = arena_retain(arena, job->submitter.user),
        .state = state_of(job),
        .refusal = job->rejected ? arena_copy(arena, job->refusal) : NULL,
        .created = job->created == NEVER ? 0 : job->created,
        .used = tally_to_resources(&job->payer.own.used, arena),
        .pending = tally_to_resources(&job->backlog.pending, arena),
        .placed_pods = job->payer.allocations,
        .waiting_pods = job->backlog.pods,
        .is_application = job->key.application != NULL,
        .groups = job->submitter.groups,
        .charged_group = arena_retain(arena, charged_group(job)),
        .priority = example ? example->pod->priority : 0,
        .oldest = oldest ? oldest->pod : NULL,
        .wait = example ? view_task_wait(example, arena) : view_wait_without_pods(job, gang, arena),
        .gang = gang ? view_gang(gang, arena) : NULL,
    };
}

bool engine_view_job(const struct engine *engine, uint64_t id, struct arena *arena,
                     struct job_view *out)
{
    const struct job *job = roll_get(&engine->jobs.roll, id);

    if (job)
        *out = view_job(job, arena);
    return job != NULL;
}

/* Filters */

struct criteria {
    const struct job_filter *filter;
    const struct queue *queue;
    atom name;
};

static bool mentions(const struct job *job, const char *search)
{
    const char *namespace = job->key.namespace;
    const char *name = job->name ? job->name : "";
    const char *slash = strchr(search, '/');

    if (strcasestr(job->submitter.user, search) || strcasestr(name, search))
        return true;
    if (!slash)
        return strcasestr(namespace, search) != NULL;

    size_t before = (size_t)(slash - search);

    return before <= strlen(namespace) &&
           strncasecmp(namespace + strlen(namespace) - before, search, before) == 0 &&
           strncasecmp(name, slash + 1, strlen(slash + 1)) == 0;
}

static bool job_passes(const void *item, const void *context)
{
    const struct job *job = item;
    const struct criteria *criteria = context;
    const struct job_filter *filter = criteria->filter;

    if (criteria->name && job->name != criteria->name)
        return false;
    if (criteria->queue && (job->rejected || !queue_is_within(job->queue, criteria->queue)))
        return false;
    if (filter->waiting && !job->backlog.pods && (job->tasks.count || !job->gangs))
        return false;
    if (filter->states && !(filter->states & JOB_STATE_BIT(state_of(job))))
        return false;
    return !filter->search || mentions(job, filter->search);
}

/* False if no job can pass, and the page is then done. */
static bool find_criteria(const struct engine *engine, const struct job_filter *filter,
                          struct page *page, struct criteria *out)
{
    *out = (struct criteria){
        .filter = filter,
        .queue = filter->queue ? queue_tree_find(&engine->queues, filter->queue) : NULL,
        .name = filter->name ? atom_find(filter->name) : NULL,
    };
    page->done = (filter->queue && !out->queue) || (filter->name && !out->name);
    return !page->done;
}

void engine_page_jobs(const struct engine *engine, const struct job_filter *filter,
                      struct page *page, struct arena *arena, struct job_views *out)
{
    bool filtered =
        filter->queue || filter->name || filter->search || filter->states || filter->waiting;
    struct criteria criteria;
    struct picks picks = {0};

    if (find_criteria(engine, filter, page, &criteria))
        picks = page_pick(page, &engine->jobs.roll, job_passes, &criteria, arena);
    page->total = filtered ? TOTAL_UNKNOWN : engine->jobs.roll.count;
    arena_slice(arena, out, picks.count);
    for (size_t i = 0; i < picks.count; i++)
        out->items[i] = view_job(picks.items[i], arena);
}

size_t engine_count_jobs(const struct engine *engine, const struct job_filter *filter,
                         struct page *page)
{
    struct criteria criteria;
    struct arena arena = {0};
    size_t count = 0;

    page->limit = SCANNED_PER_PAGE;
    if (find_criteria(engine, filter, page, &criteria))
        count = page_pick(page, &engine->jobs.roll, job_passes, &criteria, &arena).count;
    arena_free(&arena);
    return count;
}

void engine_view_jobs(const struct engine *engine, struct arena *arena, struct job_views *out)
{
    engine_page_jobs(engine, &(struct job_filter){0}, &(struct page){.limit = SIZE_MAX}, arena,
                     out);
}
