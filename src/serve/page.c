#include "serve/page.h"

#include "serve/page_files.h"

/* Only berth's own files run, only berth is contacted, and no string can become markup. */
static const char content_security_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static const char *content_type_of(const char *name)
{
    static const struct {
        const char *extension;
        const char *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *extension = strrchr(name, '.');

    for (size_t i = 0; extension && i < ARRAY_LEN(types); i++) {
        if (string_equal(extension, types[i].extension))
            return types[i].type;
    }
    return "application/octet-stream";
}

static void serve_file(const struct website *site, const struct request *request,
                       struct http_reply *reply)
{
    const char *name = request_parameter(request, "name");
    const char *cached = request_header(request, "If-None-Match");
    const struct page_file *file = page_files;

    (void)site;
    while (file->name && !string_equal(file->name, name ? name : "index.html"))
        file++;
    if (!file->name) {
        reply_error(reply, 404, "there is nothing at %s", request->path);
        return;
    }
    reply->content_type = content_type_of(file->name);
    reply_header(reply, "Content-Security-Policy", content_security_policy);
    reply_header(reply, "Referrer-Policy", "no-referrer");
    /* The browser asks each time, so an upgrade never mixes old files with new. */
    reply_header(reply, "Cache-Control", "no-cache");
    reply_header(reply, "ETag", file->etag);
    if (cached && strstr(cached, file->etag))
        reply->status = 304;
    else
        text_append_bytes(&reply->body, file->bytes, file->length);
}

const struct route page_routes[] = {
    {"/", serve_file, .open = true},
    {"/page/{name}", serve_file, .open = true},
    {0},
};
