/* parts.h - what the files of serve/ws share.
 *
 * A function named ws_add_* adds to an answer, as in serve/answer.h, one whole value under the key,
 * which is NULL in an array and at the top. One named ws_serve_* is a route's.
 */
#pragma once

#include "serve/answer.h"
#include "serve/history.h"
#include "serve/ws/routes.h"

#define WS_PARTITION "default"
#define WS_CLUSTER_ID "mycluster"

typedef void ws_handler(const struct website *site, const struct request *request,
                        struct http_reply *reply);

/* fields.c. As Go's omitempty does, each writer leaves out a zero or an empty value. */

void ws_string(struct json_writer *json, const char *key, const char *string);
void ws_integer(struct json_writer *json, const char *key, int64_t number);
void ws_time(struct json_writer *json, const char *key, millis time);
void ws_atoms(struct json_writer *json, const char *key, const struct atoms *atoms);
void ws_resources(struct json_writer *json, const char *key, const struct resources *resources);
/* For each resource of the whole, the percentage that is used. */
void ws_percentages(struct json_writer *json, const char *key, const struct resources *used,
                    const struct resources *whole);
/* For each resource of the whole, what is not used, which may be negative. */
void ws_remainder(struct json_writer *json, const char *key, const struct resources *used,
                  const struct resources *whole);
const char *ws_resource_name(atom name);
int64_t ws_percentage(int64_t used, int64_t whole);
/* The sum's storage and names belong to the arena. */
void ws_accumulate(struct resources *sum, struct arena *arena, const struct resources *more);
/* An application's own id. Any other job gets NAMESPACE.NAME.NUMBER. */
const char *ws_application_id(struct arena *arena, bool is_application, const char *namespace,
                              const char *name, uint64_t job);
const char *ws_job_id(struct arena *arena, const struct job_view *job);
/* False, with the reply made, unless the request's partition exists. */
bool ws_check_partition(const struct request *request, struct http_reply *reply);
/* Likewise for its queue, too. The path is in the reply's arena. */
const char *ws_requested_queue(const struct website *site, const struct request *request,
                               struct http_reply *reply);

/* pods.c. Each writes an object into an array. */

void ws_write_request(struct answer *answer, const struct pod_view *view);
void ws_write_allocation(struct answer *answer, const struct pod_view *view);

/* applications.c */

const char *ws_state_name(enum job_state state);
void ws_add_all_applications(struct answer *answer, const char *key);
ws_handler ws_serve_applications, ws_serve_application;

/* cluster.c */

void ws_add_clusters(struct answer *answer, const char *key);
void ws_add_partitions(struct answer *answer, const char *key);
void ws_add_totals(struct answer *answer, const char *key, bool of_pods);

/* config.c */

struct value *ws_config(const struct policy *policy, struct arena *arena, bool for_yaml);
struct value *ws_placement_rules(const struct policy *policy, struct arena *arena);
struct value *ws_properties(const struct queue_settings *settings, struct arena *arena);
/* The score that stands for the node sorting policy, or NULL. */
const struct score_setting *ws_node_order(const struct policy *policy);
const char *ws_node_order_name(const struct score_setting *score);
ws_handler ws_serve_config, ws_serve_validation, ws_serve_rules;

/* The others, by their files' names */

void ws_add_nodes(struct answer *answer, const char *key);
void ws_add_queue_tree(struct answer *answer, const char *key);
ws_handler ws_serve_nodes, ws_serve_node, ws_serve_utilizations;
ws_handler ws_serve_queues, ws_serve_queue;
ws_handler ws_serve_user_usage, ws_serve_group_usage;
ws_handler ws_serve_event_batch, ws_serve_event_stream;
