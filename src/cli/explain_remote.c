#include "cli/explain_remote.h"

#include <stdio.h>

#include "cli/commands.h"
#include "cli/explain_output.h"
#include "codec/json.h"
#include "codec/source.h"
#include "dialect/berth/explanation.h"
#include "net/http.h"

#define PATIENCE SECONDS(30)
#define SPACE " \t\r\n"

struct inquiry {
    const struct remote_question *question;
    struct arena arena;
    struct loop *loop;
    struct http_settings settings;
    const char *headers[2];
    int status;
};

/* Asking */

/* NULL on failure. */
static const char *read_small_file(const char *path, struct arena *arena, struct error *error)
{
    struct source source = {0};
    bool read = source_open(&source, path, error) && source_make_utf8(&source, error);
    const char *content = read ? arena_copy_bytes(arena, source.bytes, source.length) : NULL;

    source_close(&source);
    return content;
}

static bool find_token(struct inquiry *inquiry, struct error *error)
{
    const char *file = inquiry->question->token_file;
    const char *token =
        file ? read_small_file(file, &inquiry->arena, error) : getenv("BERTH_TOKEN");

    if (!token)
        return !file || error_wrap(error, "--token-file %s", file);
    token += strspn(token, SPACE);

    int length = (int)strcspn(token, SPACE);

    if (length)
        inquiry->headers[0] =
            arena_format(&inquiry->arena, "Authorization: Bearer %.*s", length, token);
    return true;
}

static bool prepare(struct inquiry *inquiry, struct error *error)
{
    const struct remote_question *question = inquiry->question;
    struct arena *arena = &inquiry->arena;
    const char *url = strstr(question->server, "://")
                          ? question->server
                          : arena_format(arena, "http://%s", question->server);

    if (!url_parse(url, arena, &inquiry->settings.server, error))
        return error_wrap(error, "--server");
    if (question->authority_file &&
        !(inquiry->settings.authority = read_small_file(question->authority_file, arena, error)))
        return error_wrap(error, "--certificate-authority %s", question->authority_file);
    return find_token(inquiry, error);
}

static const char *path_of(struct inquiry *inquiry)
{
    const char *id = inquiry->question->id;
    const char *slash = strchr(id, '/');
    struct text path = {0};

    text_append(&path, "/api/v1/explain/");
    url_append_escaped(&path, arena_copy_bytes(&inquiry->arena, id, (size_t)(slash - id)));
    text_append_char(&path, '/');
    url_append_escaped(&path, slash + 1);

    const char *copy = arena_copy(&inquiry->arena, text_string(&path));

    text_free(&path);
    return copy;
}

/* The answer */

static void print_json(const struct value *root)
{
    struct text text = {0};

    json_value(&(struct json_writer){.out = &text, .indented = true}, NULL, root);
    puts(text_string(&text));
    text_free(&text);
}

static int complain(const struct inquiry *inquiry, int status, const struct value *root)
{
    const char *server = inquiry->question->server;
    const char *said = value_text_at(root, "error");

    if (status == 404 && said) {
        command_say("%s", said);
        return EXIT_BAD_INPUT;
    }
    if (status == 401)
        command_say("%s needs a valid token: give --token-file, or set BERTH_TOKEN", server);
    else
        command_say("%s answered %d: %s", server, status, said ? said : "is it a berth?");
    return EXIT_FAILED;
}

static int print_answer(struct inquiry *inquiry, const struct http_response *response)
{
    const struct remote_question *question = inquiry->question;
    struct explanation explanation;
    struct error error;

    if (!response->status) {
        command_say("cannot reach %s: %s", question->server, response->failure);
        return EXIT_FAILED;
    }

    const struct value *root =
        json_parse(&inquiry->arena, text_string(response->body), response->body->length, &error);

    if (response->status != 200)
        return complain(inquiry, response->status, root);
    if (!root || !explanation_read(root, &inquiry->arena, &explanation, &error)) {
        command_say("the answer of %s is not an explanation: %s", question->server, error.message);
        return EXIT_FAILED;
    }
    if (question->json)
        print_json(root);
    else
        print_explanation_tables(&explanation, question->all);
    return EXIT_DONE;
}

static void on_done(void *context, const struct http_response *response)
{
    struct inquiry *inquiry = context;

    inquiry->status = print_answer(inquiry, response);
    loop_stop(inquiry->loop);
}

static void ask(struct inquiry *inquiry)
{
    inquiry->loop = loop_create();

    struct http_client *client = http_client_create(inquiry->loop, &inquiry->settings);
    const struct http_request request = {
        .method = "GET",
        .path = path_of(inquiry),
        .headers = inquiry->headers,
        .timeout = PATIENCE,
        .on_done = on_done,
        .context = inquiry,
    };

    http_send(client, &request);
    loop_run(inquiry->loop);
    http_client_destroy(client);
    loop_destroy(inquiry->loop);
}

int explain_remotely(const struct remote_question *question)
{
    struct inquiry inquiry = {.question = question, .status = EXIT_BAD_INPUT};
    struct error error;

    if (prepare(&inquiry, &error))
        ask(&inquiry);
    else
        command_say("%s", error.message);
    arena_free(&inquiry.arena);
    return inquiry.status;
}
