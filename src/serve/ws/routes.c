#include "serve/ws/routes.h"

#include "serve/health.h"
#include "serve/metrics.h"
#include "serve/ws/parts.h"

#define PARTITION "/ws/v1/partition/{partition}"

void ws_error(struct http_reply *reply, int status, const char *message)
{
    struct json_writer json = {.out = &reply->body};

    reply->status = status;
    reply->content_type = "application/json";
    text_truncate(&reply->body, 0);
    json_begin_object(&json, NULL);
    json_integer(&json, "status_code", status);
    json_string(&json, "message", message);
    json_string(&json, "description", message);
    json_end_object(&json);
    text_append_char(&reply->body, '\n');
}

static void serve_clusters(const struct website *site, const struct request *request,
                           struct http_reply *reply)
{
    (void)request;
    ws_add_clusters(answer_begin(site, reply), NULL);
}

static void serve_partitions(const struct website *site, const struct request *request,
                             struct http_reply *reply)
{
    (void)request;
    ws_add_partitions(answer_begin(site, reply), NULL);
}

static void serve_totals(const struct website *site, const struct request *request,
                         struct http_reply *reply)
{
    ws_add_totals(answer_begin(site, reply), NULL, string_ends_with(request->path, "containers"));
}

/* As YuniKorn's, it answers 200 either way. */
static void write_health(struct http_reply *reply, const char *fault)
{
    struct json_writer json = {.out = &reply->body};

    reply->content_type = "application/json";
    json_begin_object(&json, NULL);
    json_bool(&json, "Healthy", !fault);
    json_begin_array(&json, "HealthChecks");
    json_begin_object(&json, NULL);
    json_string(&json, "Name", "Audit");
    json_bool(&json, "Succeeded", !fault);
    json_string(&json, "Description", "Recomputes what each node and queue uses from its pods");
    json_string(&json, "DiagnosisMessage", fault ? fault : "Every sum holds");
    json_end_object(&json);
    json_end_array(&json);
    json_end_object(&json);
    text_append_char(&reply->body, '\n');
}

static void serve_health(const struct website *site, const struct request *request,
                         struct http_reply *reply)
{
    (void)request;
    health_answer(site, reply, write_health);
}

static void serve_state_dump(const struct website *site, const struct request *request,
                             struct http_reply *reply)
{
    const struct policy *policy = engine_policy(site->engine);
    struct answer *answer = answer_begin(site, reply);
    struct json_writer *json = &answer->json;

    (void)request;
    json_begin_object(json, NULL);
    ws_time(json, "timestamp", loop_now(site->loop));
    json_value(json, "config", ws_config(policy, &answer->scratch, false));
    json_begin_array(json, "placementRules");
    json_begin_object(json, NULL);
    json_string(json, "partition", WS_PARTITION);
    json_value(json, "rules", ws_placement_rules(policy, &answer->scratch));
    json_end_object(json);
    json_end_array(json);
    json_begin_array(json, "nodes");
    json_begin_object(json, NULL);
    json_string(json, "partitionName", WS_PARTITION);

    ws_add_nodes(answer, "nodesInfo");
    answer_end_object(answer);
    answer_end_array(answer);
    ws_add_clusters(answer, "clusterInfo");
    ws_add_partitions(answer, "partitions");
    ws_add_all_applications(answer, "applications");
    ws_add_totals(answer, "appHistory", false);
    ws_add_totals(answer, "containerHistory", true);
    answer_begin_array(answer, "queues");
    ws_add_queue_tree(answer, NULL);
    answer_end_array(answer);
    answer_end_object(answer);
}

static void serve_stack(const struct website *site, const struct request *request,
                        struct http_reply *reply)
{
    (void)site;
    (void)request;
    ws_error(reply, 501, "berth has no goroutines to show");
}

const struct route ws_routes[] = {
    {"/ws/v1/clusters", .serve = serve_clusters},
    {"/ws/v1/partitions", .serve = serve_partitions},
    {"/ws/v1/config", .serve = ws_serve_config},
    {"/ws/v1/validate-conf", ws_serve_validation, .method = "POST"},
    {"/ws/v1/history/apps", .serve = serve_totals},
    {"/ws/v1/history/containers", .serve = serve_totals},
    {"/ws/v1/events/batch", .serve = ws_serve_event_batch},
    {"/ws/v1/events/stream", .serve = ws_serve_event_stream},
    {"/ws/v1/metrics", serve_metrics, .open = true},
    {"/ws/v1/scheduler/healthcheck", serve_health, .open = true},
    {"/ws/v1/scheduler/node-utilizations", .serve = ws_serve_utilizations},
    {PARTITION "/placementrules", .serve = ws_serve_rules},
    {PARTITION "/queues", .serve = ws_serve_queues},
    {PARTITION "/queue/{queue}", .serve = ws_serve_queue},
    {PARTITION "/queue/{queue}/applications", .serve = ws_serve_applications},
    {PARTITION "/queue/{queue}/applications/{state}", .serve = ws_serve_applications},
    {PARTITION "/queue/{queue}/application/{application}", .serve = ws_serve_application},
    {PARTITION "/applications/{state}", .serve = ws_serve_applications},
    {PARTITION "/application/{application}", .serve = ws_serve_application},
    {PARTITION "/nodes", .serve = ws_serve_nodes},
    {PARTITION "/node/{node}", .serve = ws_serve_node},
    {PARTITION "/usage/users", .serve = ws_serve_user_usage},
    {PARTITION "/usage/user/{name}", .serve = ws_serve_user_usage},
    {PARTITION "/usage/groups", .serve = ws_serve_group_usage},
    {PARTITION "/usage/group/{name}", .serve = ws_serve_group_usage},
    {"/ws/v1/fullstatedump", .serve = serve_state_dump},
    {"/debug/fullstatedump", .serve = serve_state_dump},
    {"/ws/v1/stack", .serve = serve_stack},
    {0},
};
