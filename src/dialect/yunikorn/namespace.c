/* What a namespace's annotations say of the queue that is created for its pods. */
#include "base/log.h"
#include "codec/json.h"
#include "dialect/yunikorn/amounts.h"
#include "dialect/yunikorn/metadata.h"
#include "dialect/yunikorn/task_groups.h"

#define QUOTA_KEY YUNIKORN_DOMAIN "/namespace.quota"
#define GUARANTEED_KEY YUNIKORN_DOMAIN "/namespace.guaranteed"
#define MAX_APPLICATIONS_KEY YUNIKORN_DOMAIN "/namespace.maxApps"
#define OLD_CPU_KEY YUNIKORN_DOMAIN "/namespace.max.cpu"
#define OLD_MEMORY_KEY YUNIKORN_DOMAIN "/namespace.max.memory"
#define PARENT_KEY YUNIKORN_DOMAIN "/parentqueue"

static bool add_amount(const char *name, const char *text, struct arena *arena,
                       struct resources *out, struct error *error)
{
    atom resource = string_equal(name, "vcore") ? RESOURCE_CPU : arena_atom(arena, name);
    quantity amount;

    if (!text || !quantity_parse(text, &amount) || amount < 0)
        return error_set(error, "%.80s must be a quantity such as 2 or 64Gi", name);
    resources_set(out, arena, resource, quantity_to_amount(amount, resource));
    return true;
}

static bool read_amounts(const char *text, struct arena *arena, struct resources *out,
                         struct error *error)
{
    enum {
        MOST_RESOURCES = 256
    };
    struct arena scratch = {0};
    const struct value *amounts = json_parse(&scratch, text, strlen(text), error);
    struct resources found = {0};
    bool good = amounts && amounts->type == VALUE_OBJECT && amounts->count <= MOST_RESOURCES;

    if (!good)
        error_set(error, "must be a JSON object such as {\"cpu\": \"2\"}, of at most %d resources",
                  MOST_RESOURCES);
    VALUE_EACH (amount, amounts)
        good = good && add_amount(amount->key, amount->text, arena, &found, error);
    if (good)
        *out = found;
    arena_free(&scratch);
    return good;
}

static bool read_count(const char *text, int32_t *out, struct error *error)
{
    int64_t count;

    if (!parse_whole_number(text, &count) || count < 0)
        return error_set(error, "must be a whole number, not \"%.80s\"", text);
    *out = (int32_t)MIN(count, INT32_MAX);
    return true;
}

static bool read_annotation(const struct value *annotation, struct namespace_object *target,
                            struct error *error)
{
    struct arena *arena = &target->object.arena;
    const struct value *quota = value_get(annotation->parent, QUOTA_KEY);
    bool has_quota = quota && quota->text && *quota->text;
    const char *key = annotation->key;
    const char *text = annotation->text;

    if (string_equal(key, QUOTA_KEY))
        return read_amounts(text, arena, &target->queue_maximum, error);
    if (string_equal(key, GUARANTEED_KEY))
        return read_amounts(text, arena, &target->queue_guaranteed, error);
    if (string_equal(key, MAX_APPLICATIONS_KEY))
        return read_count(text, &target->queue_max_jobs, error);
    if (string_equal(key, OLD_CPU_KEY) && !has_quota)
        return add_amount("cpu", text, arena, &target->queue_maximum, error);
    if (string_equal(key, OLD_MEMORY_KEY) && !has_quota)
        return add_amount("memory", text, arena, &target->queue_maximum, error);
    if (string_equal(key, PARENT_KEY))
        target->parent_queue = arena_atom(arena, text);
    return true;
}

void yunikorn_read_namespace(struct decoder *decoder, const struct value *annotations,
                             struct namespace_object *target)
{
    VALUE_EACH (annotation, annotations) {
        struct error cause;

        if (!annotation->text || !*annotation->text || read_annotation(annotation, target, &cause))
            continue;
        if (decoder->manifest)
            value_fail(annotation, decoder_fault(decoder), "%s", cause.message);
        else
            log_warning("namespace %s: %s is ignored: %s", target->object.name, annotation->key,
                        cause.message);
    }
    yunikorn_unset_if_zero(&target->queue_maximum);
    yunikorn_unset_if_zero(&target->queue_guaranteed);
}
