#include "serve/explain.h"

#include "dialect/berth/explanation.h"

/* Those that fit go first, by score. */
static int compare_verdicts(const void *first, const void *second)
{
    const struct node_verdict *a = first;
    const struct node_verdict *b = second;

    if (a->feasible != b->feasible)
        return a->feasible ? -1 : 1;
    return a->total != b->total ? COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

static void serve_explanation(const struct website *site, const struct request *request,
                              struct http_reply *reply)
{
    const char *namespace = request_parameter(request, "namespace");
    const char *name = request_parameter(request, "name");
    const char *limit = request_query(request, "nodes");
    const char *uid = engine_find_pod(site->engine, namespace, name);
    int64_t most_nodes = INT64_MAX;
    struct explanation explanation;

    if (limit && (!parse_whole_number(limit, &most_nodes) || most_nodes < 0)) {
        reply_error(reply, 400, "nodes must be a whole number, 0 or more");
        return;
    }
    if (!uid || !engine_explain(site->engine, uid, &reply->arena, &explanation)) {
        reply_error(reply, 404, "there is no pod, gang or job %s/%s", namespace, name);
        return;
    }
    if ((uint64_t)most_nodes < explanation.nodes.count) {
        vector_sort(&explanation.nodes, compare_verdicts);
        explanation.nodes.count = (size_t)most_nodes;
    }
    reply->content_type = "application/json";
    explanation_write(&(struct json_writer){.out = &reply->body}, &explanation);
    text_append_char(&reply->body, '\n');
}

const struct route explain_routes[] = {
    {"/api/v1/explain/{namespace}/{name}", .serve = serve_explanation},
    {0},
};
