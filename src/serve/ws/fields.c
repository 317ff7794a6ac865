/* Values and names, as YuniKorn writes them. */
#include <inttypes.h>

#include "serve/ws/parts.h"

void ws_string(struct json_writer *json, const char *key, const char *string)
{
    if (string && *string)
        json_string(json, key, string);
}

void ws_integer(struct json_writer *json, const char *key, int64_t number)
{
    if (number)
        json_integer(json, key, number);
}

void ws_time(struct json_writer *json, const char *key, millis time)
{
    ws_integer(json, key, saturating_multiply(MAX(time, (millis)0), NANOS_PER_MILLI));
}

void ws_atoms(struct json_writer *json, const char *key, const struct atoms *atoms)
{
    if (!atoms->count)
        return;
    json_begin_array(json, key);
    VECTOR_EACH (item, atoms)
        json_string(json, NULL, *item);
    json_end_array(json);
}

const char *ws_resource_name(atom name)
{
    return name == RESOURCE_CPU ? "vcore" : name;
}

int64_t ws_percentage(int64_t used, int64_t whole)
{
    if (!whole)
        return used ? 100 : 0;
    return (int64_t)MIN(100 * (double)used / (double)whole, (double)INT32_MAX);
}

static int64_t the_whole(int64_t used, int64_t whole)
{
    (void)used;
    return whole;
}

static int64_t the_rest(int64_t used, int64_t whole)
{
    return whole - used;
}

static void write_each(struct json_writer *json, const char *key, const struct resources *used,
                       const struct resources *whole, int64_t (*measure)(int64_t, int64_t))
{
    if (!whole->count)
        return;
    json_begin_object(json, key);
    VECTOR_EACH (amount, whole)
        json_integer(json, ws_resource_name(amount->name),
                     measure(resources_get(used, amount->name), amount->value));
    json_end_object(json);
}

void ws_resources(struct json_writer *json, const char *key, const struct resources *resources)
{
    write_each(json, key, resources, resources, the_whole);
}

void ws_percentages(struct json_writer *json, const char *key, const struct resources *used,
                    const struct resources *whole)
{
    write_each(json, key, used, whole, ws_percentage);
}

void ws_remainder(struct json_writer *json, const char *key, const struct resources *used,
                  const struct resources *whole)
{
    write_each(json, key, used, whole, the_rest);
}

void ws_accumulate(struct resources *sum, struct arena *arena, const struct resources *more)
{
    VECTOR_EACH (amount, more) {
        const struct amount *known = resources_find(sum, amount->name);

        if (known)
            sum->items[known - sum->items].value = saturating_add(known->value, amount->value);
        else if (resource_is_of_nodes(amount->name))
            resources_set(sum, arena, amount->name, amount->value);
    }
}

const char *ws_application_id(struct arena *arena, bool is_application, const char *namespace,
                              const char *name, uint64_t job)
{
    if (is_application)
        return arena_copy(arena, name);
    return arena_format(arena, "%s.%s.%" PRIu64, namespace, name ? name : "pods", job);
}

const char *ws_job_id(struct arena *arena, const struct job_view *job)
{
    return ws_application_id(arena, job->is_application, job->namespace, job->name, job->id);
}

bool ws_check_partition(const struct request *request, struct http_reply *reply)
{
    if (string_equal(request_parameter(request, "partition"), WS_PARTITION))
        return true;
    ws_error(reply, 404, "Partition not found");
    return false;
}

const char *ws_requested_queue(const struct website *site, const struct request *request,
                               struct http_reply *reply)
{
    char *path = arena_copy(&reply->arena, request_parameter(request, "queue"));

    if (!ws_check_partition(request, reply))
        return NULL;
    string_to_lower(path);
    if (engine_queue_settings(site->engine, path))
        return path;
    ws_error(reply, 404, "Queue not found");
    return NULL;
}
