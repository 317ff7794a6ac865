#include "serve/api/fields.h"

#include <inttypes.h>
#include <stdio.h>

#include "codec/time.h"

enum {
    MILLICORES_PER_CORE = 1000
};

struct json_writer api_begin(struct http_reply *reply)
{
    struct json_writer json = {.out = &reply->body};

    reply->content_type = "application/json";
    json_begin_object(&json, NULL);
    return json;
}

void api_end(struct json_writer *json)
{
    json_end_object(json);
    text_append_char(json->out, '\n');
}

void api_write_resources(struct json_writer *json, const char *key,
                         const struct resources *resources)
{
    json_begin_object(json, key);
    VECTOR_EACH (amount, resources) {
        if (amount->name == RESOURCE_CPU)
            json_double(json, amount->name, (double)amount->value / MILLICORES_PER_CORE);
        else
            json_integer(json, amount->name, amount->value);
    }
    json_end_object(json);
}

void api_write_time(struct json_writer *json, const char *key, millis moment)
{
    char text[TIME_TEXT_SIZE];

    json_string(json, key, moment && moment != NEVER ? time_format(moment, text) : NULL);
}

void api_write_id(struct json_writer *json, const char *key, uint64_t id)
{
    char digits[sizeof("18446744073709551615")];

    snprintf(digits, sizeof(digits), "%" PRIu64, id);
    json_string(json, key, id ? digits : NULL);
}

void api_write_wait(struct json_writer *json, const struct wait_view *wait)
{
    json_string(json, "reason", wait->message ? reason_name(wait->reason) : NULL);
    json_string(json, "message", wait->message);
    api_write_time(json, "waitingSince", wait->since);
}
