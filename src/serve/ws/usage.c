/* What each user or group has running, in each queue. The jobs are summed first, a page to a step,
 * into trees in the reply's arena. */
#include "base/list.h"
#include "base/map.h"
#include "serve/ws/parts.h"

enum {
    JOBS_IN_A_STEP = 64,
    NAMES_IN_A_STEP = 512,
};

struct running {
    const char *id;
    const char *group; /* the one that it is charged to; may be NULL */
    const struct running *next;
};

/* One holder's share of one queue. */
struct share {
    struct link link; /* among its parent's children; a root, among the holders */
    const char *holder;
    const char *path;
    struct resources used;
    const struct running *running;
    struct resources maximum;
    int32_t max_jobs;
    struct list children;
};

struct census {
    bool of_groups;
    const char *only; /* NULL for every holder */
    struct page page;
    struct map shares; /* by "PATH HOLDER" */
    struct list holders;
};

/* The limit that names the holder, else the one for everybody. */
static void copy_limit(struct answer *answer, const struct census *census, struct share *share)
{
    const struct queue_settings *settings =
        engine_queue_settings(answer->site->engine, share->path);
    const struct queue_limit *chosen = NULL;

    for (size_t i = 0; settings && i < settings->limits.count; i++) {
        const struct queue_limit *limit = &settings->limits.items[i];
        const struct atoms *names = census->of_groups ? &limit->groups : &limit->users;

        if (atoms_contain(names, atom_find(share->holder))) {
            chosen = limit;
            break;
        }
        if (!census->of_groups && atoms_contain(names, atom_find("*")))
            chosen = limit;
    }
    if (!chosen)
        return;
    ws_accumulate(&share->maximum, &answer->reply->arena, &chosen->maximum);
    share->max_jobs = chosen->max_jobs;
}

/* Of the queue whose path is the first `length` characters. */
static struct share *ensure_share(struct answer *answer, struct census *census,
                                  struct list *siblings, const char *holder, const char *path,
                                  int length)
{
    struct arena *arena = &answer->reply->arena;
    const char *key = arena_format(&answer->scratch, "%.*s %s", length, path, holder);
    struct share *share = map_get_string(&census->shares, key);

    if (share)
        return share;
    share = arena_new(arena, struct share);
    share->holder = arena_copy(arena, holder);
    share->path = arena_format(arena, "%.*s", length, path);
    copy_limit(answer, census, share);
    list_append(siblings, &share->link);
    map_put_string(&census->shares, arena_copy(arena, key), share);
    return share;
}

static void count_job(struct answer *answer, struct census *census, const struct job_view *job)
{
    struct arena *arena = &answer->reply->arena;
    const char *holder = census->of_groups ? job->charged_group : job->user;
    struct list *siblings = &census->holders;

    if (!holder || !job->queue || (census->only && !string_equal(holder, census->only)))
        return;

    struct running running = {ws_job_id(arena, job),
                              .group = arena_copy(arena, job->charged_group)};
    int length = (int)strlen(job->queue);

    /* It counts in each queue on its path, from the root down. */
    for (int end = 0; end <= length; end++) {
        if (end < length && job->queue[end] != '.')
            continue;

        struct share *share = ensure_share(answer, census, siblings, holder, job->queue, end);
        struct running *entry = arena_new(arena, struct running);

        ws_accumulate(&share->used, arena, &job->used);
        *entry = running;
        entry->next = share->running;
        share->running = entry;
        siblings = &share->children;
    }
}

/* Writing */

struct name_walk {
    const struct running *next;
    bool with_groups; /* as the members of an object */
};

static bool write_names(struct answer *answer, void *state)
{
    struct name_walk *walk = state;

    for (size_t i = 0; walk->next && i < NAMES_IN_A_STEP; i++, walk->next = walk->next->next) {
        if (walk->with_groups)
            ws_string(&answer->json, walk->next->id, walk->next->group);
        else
            json_string(&answer->json, NULL, walk->next->id);
    }
    return !walk->next;
}

static void add_names(struct answer *answer, const char *key, const struct share *share)
{
    answer_begin_array(answer, key);
    ANSWER_ADD(answer, write_names, struct name_walk)->next = share->running;
    answer_end_array(answer);
}

struct share_part {
    const char *key;
    const struct share *share;
};

static bool write_share(struct answer *answer, void *state)
{
    const struct share_part *part = state;
    const struct share *share = part->share;
    struct json_writer *json = &answer->json;

    json_begin_object(json, part->key);
    json_string(json, "queuePath", share->path);
    ws_resources(json, "resourceUsage", &share->used);
    ws_resources(json, "maxResources", &share->maximum);
    ws_integer(json, "maxApplications", share->max_jobs);
    add_names(answer, "runningApplications", share);
    if (share->children.count) {
        answer_begin_array(answer, "children");
        LIST_EACH (child, &share->children, struct share, link)
            ANSWER_ADD(answer, write_share, struct share_part)->share = child;
        answer_end_array(answer);
    }
    answer_end_object(answer);
    return true;
}

static void write_holder(struct answer *answer, const struct census *census,
                         const struct share *root)
{
    json_begin_object(&answer->json, NULL);
    json_string(&answer->json, census->of_groups ? "groupName" : "userName", root->holder);
    if (census->of_groups) {
        add_names(answer, "applications", root);
    } else {
        answer_begin_object(answer, "groups");
        *ANSWER_ADD(answer, write_names, struct name_walk) =
            (struct name_walk){root->running, true};
        answer_end_object(answer);
    }
    *ANSWER_ADD(answer, write_share, struct share_part) = (struct share_part){"queues", root};
    answer_end_object(answer);
}

struct census_part {
    struct census *census;
};

static bool take_census(struct answer *answer, void *state)
{
    struct census *census = ((struct census_part *)state)->census;
    struct share *root = LIST_FIRST_ITEM(&census->holders, struct share, link);
    struct job_views jobs;

    if (!census->page.done) {
        engine_page_jobs(answer->site->engine,
                         &(struct job_filter){.states = JOB_STATE_BIT(JOB_RUNNING)}, &census->page,
                         &answer->scratch, &jobs);
        VECTOR_EACH (job, &jobs)
            count_job(answer, census, job);
        return false;
    }
    if (root) {
        list_remove(&census->holders, &root->link);
        write_holder(answer, census, root);
    } else if (census->only) {
        ws_error(answer->reply, 404, census->of_groups ? "Group not found" : "User not found");
    }
    return !census->holders.count;
}

static void release(void *state)
{
    struct census *census = state;

    map_free(&census->shares);
}

static void serve_usage(const struct website *site, const struct request *request,
                        struct http_reply *reply, bool of_groups)
{
    if (!ws_check_partition(request, reply))
        return;

    struct answer *answer = answer_begin(site, reply);
    struct census *census = arena_new(&reply->arena, struct census);

    *census = (struct census){of_groups, request_parameter(request, "name"),
                              .page.limit = JOBS_IN_A_STEP};
    reply_on_end(reply, release, census);
    if (!census->only)
        answer_begin_array(answer, NULL);
    ANSWER_ADD(answer, take_census, struct census_part)->census = census;
    if (!census->only)
        answer_end_array(answer);
}

void ws_serve_user_usage(const struct website *site, const struct request *request,
                         struct http_reply *reply)
{
    serve_usage(site, request, reply, false);
}

void ws_serve_group_usage(const struct website *site, const struct request *request,
                          struct http_reply *reply)
{
    serve_usage(site, request, reply, true);
}
