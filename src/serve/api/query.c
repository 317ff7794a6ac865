#include "serve/api/query.h"

#include <inttypes.h>

const char *query_text(const struct request *request, const char *name)
{
    const char *value = request_query(request, name);

    return value && *value ? value : NULL;
}

static const char *list_names(const char *const *names, struct arena *arena)
{
    const char *list = *names ? *names : "none";

    for (size_t i = 1; *names && names[i]; i++)
        list = arena_format(arena, "%s, %s", list, names[i]);
    return list;
}

bool query_check_names(const struct request *request, const char *const *known,
                       struct http_reply *reply)
{
    VECTOR_EACH (field, &request->query) {
        /* A query that is empty, or ends in "&", has a field with no name. */
        if (!*field->name || string_listed(field->name, known))
            continue;
        reply_error(reply, 400, "%s has no parameter \"%s\"; it takes %s", request->path,
                    field->name, list_names(known, &reply->arena));
        return false;
    }
    return true;
}

bool query_number(const struct request *request, const char *name, int64_t highest, uint64_t *out,
                  struct http_reply *reply)
{
    const char *text = query_text(request, name);
    int64_t number = 0;

    if (!text)
        return true;
    if (parse_whole_number(text, &number) && number >= 1 && number <= highest) {
        *out = (uint64_t)number;
        return true;
    }
    if (highest == INT64_MAX)
        reply_error(reply, 400, "%s must be one that berth gave, not \"%s\"", name, text);
    else
        reply_error(reply, 400, "%s must be a whole number from 1 to %" PRId64 ", not \"%s\"", name,
                    highest, text);
    return false;
}

bool query_choice(const struct request *request, const char *name, const char *const *choices,
                  int *out, struct http_reply *reply)
{
    const char *text = query_text(request, name);

    if (!text)
        return true;
    for (int i = 0; choices[i]; i++) {
        if (string_equal(text, choices[i])) {
            *out = i;
            return true;
        }
    }
    reply_error(reply, 400, "%s must be one of %s, not \"%s\"", name,
                list_names(choices, &reply->arena), text);
    return false;
}
