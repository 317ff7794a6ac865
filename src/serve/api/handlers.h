/* handlers.h - what api.c routes to. Each is a struct route's `serve`. */
#pragma once

#include "serve/api/fields.h"
#include "serve/routes.h"

typedef void api_handler(const struct website *site, const struct request *request,
                         struct http_reply *reply);

api_handler api_summary;
api_handler api_queues;
api_handler api_nodes;
api_handler api_node;
api_handler api_jobs;
api_handler api_job;
api_handler api_pods;
api_handler api_holds;

/* The first page of the node's pods, as a list under this key. */
void api_write_node_pods(struct json_writer *json, const char *key, const struct engine *engine,
                         const char *node, struct arena *arena);
