/* fields.h - the values that the answers of /api/v1 have in common. */
#pragma once

#include "codec/json_writer.h"
#include "model/view.h"
#include "net/exchange.h"

/* Opens the one object that a whole reply is, and closes it. */
struct json_writer api_begin(struct http_reply *reply);
void api_end(struct json_writer *json);

/* CPU in cores, and all else in whole units. */
void api_write_resources(struct json_writer *json, const char *key,
                         const struct resources *resources);
/* These two write 0 as null. An ID is a string. */
void api_write_time(struct json_writer *json, const char *key, millis moment);
void api_write_id(struct json_writer *json, const char *key, uint64_t id);
/* "reason", "message" and "waitingSince". */
void api_write_wait(struct json_writer *json, const struct wait_view *wait);
