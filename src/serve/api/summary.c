#include "model/activity.h"
#include "serve/api/handlers.h"

static const char *role_of(const struct run_status *status)
{
    if (status->dry_run)
        return "dry-run";
    return status->leading ? "leader" : "standby";
}

static void write_instance(struct json_writer *json, const struct website *site)
{
    uint64_t evictions = 0;

    for (size_t rule = 0; rule < EVICTION_RULE_COUNT; rule++)
        evictions += site->activity->evictions[rule];
    json_string(json, "version", BERTH_VERSION);
    json_string(json, "instance", site->instance);
    json_string(json, "role", role_of(site->status));
    json_bool(json, "ready", site->is_ready(site->context));
    api_write_time(json, "startedAt", site->started_at);
    api_write_time(json, "now", loop_now(site->loop));
    json_integer(json, "binds", (int64_t)site->activity->binds);
    json_integer(json, "evictions", (int64_t)evictions);
}

static void write_pods(struct json_writer *json, const struct cluster_view *cluster, millis now)
{
    millis longest_wait = cluster->oldest_waiting ? MAX(now - cluster->oldest_waiting, 0) : 0;

    json_begin_object(json, "pods");
    json_integer(json, "bound", (int64_t)cluster->bound_pods);
    json_integer(json, "waiting", (int64_t)cluster->waiting_pods);
    json_integer(json, "foreign", (int64_t)cluster->foreign_pods);
    json_end_object(json);

    json_begin_object(json, "waitingByReason");
    for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
        if (cluster->waiting_by_reason[reason])
            json_integer(json, reason_name(reason), (int64_t)cluster->waiting_by_reason[reason]);
    }
    if (cluster->untried_pods)
        json_integer(json, "NotYetTried", (int64_t)cluster->untried_pods);
    json_end_object(json);
    json_integer(json, "oldestWaitSeconds", longest_wait / SECONDS(1));
}

void api_summary(const struct website *site, const struct request *request,
                 struct http_reply *reply)
{
    struct atoms topology_keys = engine_topology_keys(site->engine, &reply->arena);
    struct json_writer json = api_begin(reply);
    struct cluster_view cluster;

    (void)request;
    engine_view_cluster(site->engine, &reply->arena, &cluster);
    write_instance(&json, site);
    json_integer(&json, "nodes", (int64_t)cluster.nodes);
    json_integer(&json, "jobs", (int64_t)cluster.jobs);
    api_write_resources(&json, "capacity", &cluster.capacity);
    api_write_resources(&json, "used", &cluster.used);
    write_pods(&json, &cluster, loop_now(site->loop));
    json_begin_array(&json, "topologyKeys");
    VECTOR_EACH (key, &topology_keys)
        json_string(&json, NULL, *key);
    json_end_array(&json);
    api_end(&json);
}
