#include "serve/access.h"

#include <arpa/inet.h>
#include <openssl/sha.h>
#include <strings.h>

#include "base/list.h"
#include "base/log.h"
#include "base/map.h"
#include "codec/json.h"
#include "codec/json_writer.h"

enum {
    MOST_REMEMBERED = 1024,
    MOST_REVIEWS_AT_ONCE = 32,
    MOST_REVIEWS_A_SECOND = 50,
};

#define ALLOWED_FOR SECONDS(30)
#define REFUSED_FOR SECONDS(2)
#define REVIEW_TIMEOUT SECONDS(10)
#define WARNING_INTERVAL SECONDS(60)

struct digest {
    unsigned char bytes[SHA256_DIGEST_LENGTH];
};

struct remembered {
    struct digest key;
    struct link link;
    millis expires;
    int status;
    char message[];
};

struct access {
    struct kube_client *client;
    struct map by_key;
    struct list remembered; /* the oldest first */
    size_t reviews_now;
    size_t reviews_this_second;
    millis second_ends;
    millis next_warning;
};

/* It lives in its reply's arena. */
struct review {
    struct access *access;
    struct arena *arena;
    struct digest key;
    const char *verb;
    const char *url;
    const char *user;
    struct kube_call *call; /* NULL once it is over */
    access_callback on_verdict;
    void *context;
};

static millis now_of(const struct access *access)
{
    return loop_now(kube_client_loop(access->client));
}

static void forget(struct access *access, struct remembered *entry)
{
    map_remove_bytes(&access->by_key, &entry->key, sizeof(entry->key));
    list_remove(&access->remembered, &entry->link);
    free(entry);
}

static void remember(struct access *access, const struct digest *key, int status,
                     const char *message)
{
    struct remembered *older = map_get_bytes(&access->by_key, key, sizeof(*key));
    size_t size = strlen(message) + 1;
    struct remembered *entry = xmalloc(sizeof(*entry) + size);

    if (older)
        forget(access, older);
    else if (access->remembered.count == MOST_REMEMBERED)
        forget(access, LIST_FIRST_ITEM(&access->remembered, struct remembered, link));
    entry->key = *key;
    entry->expires = now_of(access) + (status == 200 ? ALLOWED_FOR : REFUSED_FOR);
    entry->status = status;
    memcpy(entry->message, message, size);
    list_append(&access->remembered, &entry->link);
    map_put_bytes(&access->by_key, &entry->key, sizeof(entry->key), entry);
}

static void conclude(struct review *review, int status, const char *message)
{
    remember(review->access, &review->key, status, message);
    review->on_verdict(review->context, &(struct access_verdict){status, message});
}

static void end_call(struct review *review)
{
    review->call = NULL;
    review->access->reviews_now--;
}

/* The review's status. Without one, the request has been refused. */
static const struct value *read_status(struct review *review, const struct http_response *response)
{
    struct access *access = review->access;
    const struct value *status = NULL;
    struct error error;

    end_call(review);
    if (kube_succeeded(response))
        status = value_get(
            json_parse(review->arena, text_string(response->body), response->body->length, &error),
            "status");
    if (status)
        return status;
    if (now_of(access) >= access->next_warning) {
        access->next_warning = now_of(access) + WARNING_INTERVAL;
        kube_explain(response, &error);
        log_warning("can't check a request's token: %s", error.message);
    }
    conclude(review, 503, "the token could not be checked; berth's log says why");
    return NULL;
}

static void send_review(struct review *review, const char *group, const char *kind,
                        const char *plural, const struct value *spec,
                        void (*on_done)(void *context, const struct http_response *response))
{
    static const char *const headers[] = {"Content-Type: application/json", NULL};
    struct text body = {0};
    struct json_writer json = {.out = &body};

    json_begin_object(&json, NULL);
    json_string(&json, "apiVersion", group);
    json_string(&json, "kind", kind);
    json_value(&json, "spec", spec);
    json_end_object(&json);

    const struct http_request request = {
        .method = "POST",
        .path = arena_format(review->arena, "/apis/%s/%s", group, plural),
        .headers = headers,
        .body = text_string(&body),
        .timeout = REVIEW_TIMEOUT,
        .on_done = on_done,
        .context = review,
    };

    review->access->reviews_now++;
    review->call = kube_send(review->access->client, &request);
    text_free(&body);
}

static void on_access_reviewed(void *context, const struct http_response *response)
{
    struct review *review = context;
    const struct value *status = read_status(review, response);
    struct error refusal; /* for its bounded length */

    if (!status)
        return;
    if (string_equal(value_text_at(status, "allowed"), "true")) {
        conclude(review, 200, "");
        return;
    }
    error_set(&refusal, "%s may not %s the non-resource URL %s", review->user, review->verb,
              review->url);
    conclude(review, 403, refusal.message);
}

static void review_access(struct review *review, const struct value *user)
{
    static const char *const same_in_both[] = {"uid", "groups", "extra"};
    struct arena *arena = review->arena;
    struct value *spec = value_create(arena, VALUE_OBJECT, NULL);
    struct value *attributes = value_add_object(arena, spec, "nonResourceAttributes");

    value_add_string(arena, attributes, "verb", review->verb);
    value_add_string(arena, attributes, "path", review->url);
    value_add_string(arena, spec, "user", review->user);
    for (size_t i = 0; i < ARRAY_LEN(same_in_both); i++) {
        const struct value *field = value_get(user, same_in_both[i]);

        if (field)
            value_append(spec, same_in_both[i], value_copy(arena, field));
    }
    send_review(review, "authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews",
                spec, on_access_reviewed);
}

static void on_token_reviewed(void *context, const struct http_response *response)
{
    struct review *review = context;
    const struct value *status = read_status(review, response);

    if (!status)
        return;
    review->user = value_text_at(status, "user.username");
    if (review->user && string_equal(value_text_at(status, "authenticated"), "true"))
        review_access(review, value_get(status, "user"));
    else
        conclude(review, 401, "the cluster does not accept this token");
}

static void abandon(void *state)
{
    struct review *review = state;

    if (!review->call)
        return;
    kube_cancel(review->call);
    end_call(review);
}

static void review_token(struct review *review, const char *token)
{
    struct value *spec = value_create(review->arena, VALUE_OBJECT, NULL);

    value_add_string(review->arena, spec, "token", token);
    send_review(review, "authentication.k8s.io/v1", "TokenReview", "tokenreviews", spec,
                on_token_reviewed);
}

static const char *bearer_token(const struct request *request)
{
    static const char scheme[] = "Bearer ";
    const char *header = request_header(request, "Authorization");

    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return NULL;
    header += strlen(scheme);
    header += strspn(header, " ");
    return *header ? header : NULL;
}

static struct digest digest_of(const struct request *request, const char *token)
{
    struct text joined = {0};
    struct digest digest;

    text_format(&joined, "%zu %s %s %s", strlen(token), token, request->method, request->path);
    SHA256((const unsigned char *)joined.bytes, joined.length, digest.bytes);
    text_free(&joined);
    return digest;
}

static bool admit_review(struct access *access)
{
    if (now_of(access) >= access->second_ends) {
        access->second_ends = now_of(access) + SECONDS(1);
        access->reviews_this_second = 0;
    }
    return access->reviews_now < MOST_REVIEWS_AT_ONCE &&
           access->reviews_this_second++ < MOST_REVIEWS_A_SECOND;
}

void access_check(struct access *access, const struct request *request, struct http_reply *reply,
                  access_callback on_verdict, void *context)
{
    const char *token = bearer_token(request);

    if (!token) {
        on_verdict(context, &(struct access_verdict){401, "this needs a bearer token"});
        return;
    }

    struct digest key = digest_of(request, token);
    const struct remembered *known = map_get_bytes(&access->by_key, &key, sizeof(key));

    if (known && now_of(access) < known->expires) {
        on_verdict(context, &(struct access_verdict){known->status, known->message});
        return;
    }
    if (!admit_review(access)) {
        on_verdict(context, &(struct access_verdict){429, "too many tokens are being checked"});
        return;
    }

    struct review *review = arena_new(&reply->arena, struct review);

    *review = (struct review){
        .access = access,
        .arena = &reply->arena,
        .key = key,
        .verb = string_equal(request->method, "POST") ? "post" : "get",
        .url = arena_format(&reply->arena, ACCESS_PREFIX "%s", request->path),
        .on_verdict = on_verdict,
        .context = context,
    };
    reply_on_end(reply, abandon, review);
    review_token(review, token);
}

bool access_host_is_safe(const char *header, const char *listen_host)
{
    bool bracketed = *header == '[';
    size_t length = strcspn(header + bracketed, bracketed ? "]" : ":");
    char host[256] = "";
    struct in6_addr address;

    if (length >= sizeof(host))
        return false;
    memcpy(host, header + bracketed, length);
    return inet_pton(bracketed ? AF_INET6 : AF_INET, host, &address) == 1 ||
           strcasecmp(host, "localhost") == 0 || strcasecmp(host, listen_host) == 0;
}

struct access *access_create(struct kube_client *client)
{
    struct access *access = xcalloc(1, sizeof(*access));

    access->client = client;
    return access;
}

void access_destroy(struct access *access)
{
    if (!access)
        return;
    LIST_EACH (entry, &access->remembered, struct remembered, link)
        free(entry);
    map_free(&access->by_key);
    free(access);
}
