#include "serve/api/api.h"

#include "serve/api/handlers.h"

static void serve_openapi(const struct website *site, const struct request *request,
                          struct http_reply *reply)
{
    /* CMake writes docs/openapi.yaml there. */
    static const unsigned char document[] = {
#include "serve/openapi.inc"
    };

    (void)site;
    (void)request;
    reply->content_type = "application/yaml";
    text_append_bytes(&reply->body, document, sizeof(document));
}

const struct route api_routes[] = {
    {"/api/v1/summary", .serve = api_summary},
    {"/api/v1/queues", .serve = api_queues},
    {"/api/v1/nodes", .serve = api_nodes},
    {"/api/v1/nodes/{name}", .serve = api_node},
    {"/api/v1/jobs", .serve = api_jobs},
    {"/api/v1/jobs/{id}", .serve = api_job},
    {"/api/v1/pods", .serve = api_pods},
    {"/api/v1/holds", .serve = api_holds},
    {"/api/v1/openapi.yaml", .serve = serve_openapi},
    {0},
};
