/* The cluster, its one partition, and their totals over time. */
#include "serve/ws/parts.h"

enum {
    JOBS_IN_A_STEP = 256
};

struct keyed_part {
    const char *key;
};

static bool write_clusters(struct answer *answer, void *state)
{
    struct json_writer *json = &answer->json;

    json_begin_array(json, ((struct keyed_part *)state)->key);
    json_begin_object(json, NULL);
    ws_time(json, "startTime", history_started(answer->site->history));
    json_begin_array(json, "rmBuildInformation");
    json_begin_object(json, NULL);
    json_string(json, "buildVersion", "berth " BERTH_VERSION);
    json_string(json, "rmId", WS_CLUSTER_ID);
    json_end_object(json);
    json_end_array(json);
    json_string(json, "partition", WS_PARTITION);
    json_string(json, "clusterName", "kubernetes");
    json_end_object(json);
    json_end_array(json);
    return true;
}

void ws_add_clusters(struct answer *answer, const char *key)
{
    ANSWER_ADD(answer, write_clusters, struct keyed_part)->key = key;
}

struct job_count {
    struct page page;
    int64_t by_state[JOB_FAILED + 1];
};

static int64_t count_completed(const struct history *history)
{
    int64_t completed = 0;

    for (uint64_t id = history_first(history); id <= history_last(history); id++) {
        const struct happening *happening = history_get(history, id);

        completed += happening->kind == HAPPENED_JOB_ENDED && happening->queue;
    }
    return completed;
}

static void write_job_counts(struct answer *answer, const struct job_count *count)
{
    int64_t completed = count_completed(answer->site->history);
    int64_t total = completed;

    json_begin_object(&answer->json, "applications");
    ws_integer(&answer->json, "Completed", completed);
    for (enum job_state state = 0; state < ARRAY_LEN(count->by_state); state++) {
        ws_integer(&answer->json, ws_state_name(state), count->by_state[state]);
        total += count->by_state[state];
    }
    json_integer(&answer->json, "total", total);
    json_end_object(&answer->json);
}

static void write_capacity(struct answer *answer, const struct cluster_view *cluster)
{
    struct json_writer *json = &answer->json;
    struct queue_views queues;

    engine_view_queues(answer->site->engine, &answer->scratch, &queues);
    json_begin_object(json, "capacity");
    ws_resources(json, "capacity", &cluster->capacity);
    ws_resources(json, "usedCapacity", &queues.items[0].used);
    ws_percentages(json, "utilization", &queues.items[0].used, &cluster->capacity);
    json_end_object(json);
}

static void write_node_order(struct json_writer *json, const struct score_setting *score)
{
    json_begin_object(json, "nodeSortingPolicy");
    json_string(json, "type", ws_node_order_name(score));
    json_begin_object(json, "resourceWeights");
    for (size_t i = 0; score && i < score->resources.count; i++)
        json_integer(json, ws_resource_name(score->resources.items[i].name),
                     score->resources.items[i].weight);
    json_end_object(json);
    json_end_object(json);
}

static void write_partition(struct answer *answer, const struct job_count *count)
{
    const struct policy *policy = engine_policy(answer->site->engine);
    struct json_writer *json = &answer->json;
    struct cluster_view cluster;

    engine_view_cluster(answer->site->engine, &answer->scratch, &cluster);
    json_begin_object(json, NULL);
    json_string(json, "clusterId", WS_CLUSTER_ID);
    json_string(json, "name", WS_PARTITION);
    json_string(json, "state", "Active");
    ws_time(json, "lastStateTransitionTime", history_started(answer->site->history));
    write_capacity(answer, &cluster);
    write_node_order(json, ws_node_order(policy));
    json_bool(json, "preemptionEnabled", policy->preemption.enabled);
    json_bool(json, "quotaPreemptionEnabled", false);
    ws_integer(json, "totalNodes", (int64_t)cluster.nodes);
    ws_integer(json, "totalContainers", (int64_t)cluster.bound_pods);
    write_job_counts(answer, count);
    json_end_object(json);
}

static bool count_jobs(struct answer *answer, void *state)
{
    struct job_count *count = state;
    struct job_views jobs;

    engine_page_jobs(answer->site->engine, &(struct job_filter){0}, &count->page, &answer->scratch,
                     &jobs);
    VECTOR_EACH (job, &jobs)
        count->by_state[job->state]++;
    if (count->page.done)
        write_partition(answer, count);
    return count->page.done;
}

void ws_add_partitions(struct answer *answer, const char *key)
{
    answer_begin_array(answer, key);
    ANSWER_ADD(answer, count_jobs, struct job_count)->page.limit = JOBS_IN_A_STEP;
    answer_end_array(answer);
}

struct totals_part {
    bool of_pods;
};

static bool write_totals(struct answer *answer, void *state)
{
    bool of_pods = ((struct totals_part *)state)->of_pods;
    struct json_writer *json = &answer->json;
    struct history_sample sample;

    for (size_t i = 0; history_sample(answer->site->history, i, &sample); i++) {
        size_t total = of_pods ? sample.bound_pods : sample.running_jobs;

        json_begin_object(json, NULL);
        ws_time(json, "timestamp", sample.time);
        json_string(json, of_pods ? "totalContainers" : "totalApplications",
                    arena_format(&answer->scratch, "%zu", total));
        json_end_object(json);
    }
    return true;
}

void ws_add_totals(struct answer *answer, const char *key, bool of_pods)
{
    answer_begin_array(answer, key);
    ANSWER_ADD(answer, write_totals, struct totals_part)->of_pods = of_pods;
    answer_end_array(answer);
}
