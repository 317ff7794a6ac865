#include "dialect/volcano/queue.h"

#include <math.h>

#include "base/hash.h"
#include "codec/json_writer.h"
#include "dialect/kubernetes/decoder.h"
#include "dialect/volcano/node_groups.h"

#define HIERARCHY_KEY "volcano.sh/hierarchy"
#define WEIGHTS_KEY "volcano.sh/hierarchy-weights"
#define GROUP_LIMITS_KEY "volcano.sh/nodegroup-resource-limits"

enum {
    HIGHEST_WEIGHT = 65535,
    DEEPEST_LINEAGE = 16,
};

static void warn(struct queue_object *queue, const char *warning)
{
    if (!queue->warning)
        queue->warning = warning;
}

/* As in Volcano, a capability of no CPU, or of no memory, is no limit. */
static struct resources read_capability(struct decoder *decoder, struct arena *arena,
                                        const struct value *value)
{
    struct resources given = read_resources(decoder, arena, value);
    struct resources limits = {.items = given.items};

    VECTOR_EACH (amount, &given) {
        if (amount->value || (amount->name != RESOURCE_CPU && amount->name != RESOURCE_MEMORY))
            limits.items[limits.count++] = *amount;
    }
    return limits;
}

static void check_within(struct queue_object *queue, const char *lesser_name,
                         const struct resources *lesser, const char *greater_name,
                         const struct resources *greater)
{
    VECTOR_EACH (amount, lesser) {
        const struct amount *bound = resources_find(greater, amount->name);

        if (bound && amount->value > bound->value)
            warn(queue, arena_format(&queue->object.arena, "spec.%s has more %s than spec.%s",
                                     lesser_name, amount->name, greater_name));
    }
}

static void read_shares(struct decoder *decoder, const struct value *spec,
                        struct queue_object *queue)
{
    struct arena *arena = &queue->object.arena;
    struct queue_settings *settings = &queue->settings;
    const struct value *guarantee =
        read_mapping(decoder, value_get(spec, "guarantee"), NAMES("resource"));
    int64_t weight = read_int64(decoder, value_get(spec, "weight"), 0, HIGHEST_WEIGHT, 1);

    settings->weight = MAX(weight, 1);
    settings->maximum = read_capability(decoder, arena, value_get(spec, "capability"));
    settings->deserved = read_resources(decoder, arena, value_get(spec, "deserved"));
    settings->guaranteed = read_resources(decoder, arena, value_get(guarantee, "resource"));
    settings->withholds_guarantee = true;
    check_within(queue, "guarantee", &settings->guaranteed, "capability", &settings->maximum);
    check_within(queue, "deserved", &settings->deserved, "capability", &settings->maximum);
    check_within(queue, "guarantee", &settings->guaranteed, "deserved", &settings->deserved);
}

static void read_spec(struct decoder *decoder, const struct value *spec, struct queue_object *queue)
{
    struct arena *arena = &queue->object.arena;
    struct queue_settings *settings = &queue->settings;
    const struct value *reclaimable = value_get(spec, "reclaimable");
    const char *parent = read_string(decoder, value_get(spec, "parent"), ROOT_QUEUE);
    bool is_root = string_equal(queue->object.name, ROOT_QUEUE);

    read_shares(decoder, spec, queue);
    /* The root always says no, and doesn't speak for the queues below it. */
    settings->unreclaimable = reclaimable && !read_bool(decoder, reclaimable) && !is_root;
    settings->priority_offset = read_int32(decoder, value_get(spec, "priority"), 0, INT32_MAX, 0);
    settings->priority_fence = true;
    volcano_read_node_groups(decoder, arena, value_get(spec, "affinity"), settings);
    if (string_equal(parent, ROOT_QUEUE))
        return;
    if (is_root || string_equal(parent, queue->object.name))
        warn(queue, "spec.parent is passed over, since a queue can't be below itself");
    else
        queue->parent = arena_atom(arena, parent);
}

/* Takes the first name and the first weight from two paths. False unless both are good. */
static bool take_step(struct arena *arena, const char **names, const char **weights,
                      struct lineage_step *step)
{
    size_t length = strcspn(*names, "/");
    char *end;
    double weight = strtod(*weights, &end);

    if (!length || !(weight >= 1 && weight <= HIGHEST_WEIGHT) || *end != (*names)[length])
        return false;
    step->name = arena_atom(arena, arena_copy_bytes(arena, *names, length));
    step->weight = llround(weight);
    *names = *end ? *names + length + 1 : NULL;
    *weights = *end ? end + 1 : NULL;
    return true;
}

/* The paths read "root/eng/prod" and "1/2/8", and may leave out the root. */
static void read_lineage(struct decoder *decoder, const struct value *annotations,
                         struct queue_object *queue)
{
    struct arena *arena = &queue->object.arena;
    const char *names = read_string(decoder, value_get(annotations, HIERARCHY_KEY), NULL);
    const char *weights = read_string(decoder, value_get(annotations, WEIGHTS_KEY), "");
    struct lineage_step step;

    if (queue->parent || string_equal(queue->object.name, ROOT_QUEUE))
        return;
    for (bool first = true; names; first = false) {
        if (queue->lineage.count == DEEPEST_LINEAGE || !take_step(arena, &names, &weights, &step)) {
            queue->lineage.count = 0;
            warn(queue, arena_format(arena,
                                     HIERARCHY_KEY " is passed over: it takes up to %d names, each "
                                                   "with a number from 1 to %d in " WEIGHTS_KEY,
                                     DEEPEST_LINEAGE, HIGHEST_WEIGHT));
            return;
        }
        if (!names)
            step.name = arena_atom(arena, queue->object.name);
        if (!first || !string_equal(step.name, ROOT_QUEUE))
            *arena_append(arena, &queue->lineage) = step;
    }
}

static void read_status(struct decoder *decoder, const struct value *status,
                        struct queue_object *queue)
{
    const char *state = value_text_at(status, "state");

    queue->settings.closed = string_equal(state, "Closed") || string_equal(state, "Closing");
    queue->shown = read_resources(decoder, &queue->object.arena, value_get(status, "allocated"));
}

static uint64_t digest_of(const struct value *value, const struct queue_object *queue)
{
    struct text text = {0};
    struct json_writer json = {.out = &text};

    json_begin_array(&json, NULL);
    json_value(&json, NULL, value_get(value, "spec"));
    json_value(&json, NULL, value_at(value, "metadata.annotations"));
    json_bool(&json, NULL, queue->settings.closed);
    json_end_array(&json);

    uint64_t digest = hash_string(text_string(&text), 0);

    text_free(&text);
    return digest;
}

struct object *volcano_queue_decode(const struct value *value, const struct decode_options *options,
                                    struct error *error)
{
    struct queue_object *queue = object_create(OBJECT_QUEUE, sizeof(*queue));
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_mapping(&decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));

    bool named = read_metadata(&decoder, value, false, NULL, &queue->object);
    const struct value *spec = read_mapping(&decoder, value_get(value, "spec"),
                                            NAMES("weight", "capability", "deserved", "guarantee",
                                                  "reclaimable", "priority", "parent", "affinity",
                                                  "type", "extendClusters", "dequeueStrategy"));

    read_spec(&decoder, spec, queue);
    read_lineage(&decoder, value_at(value, "metadata.annotations"), queue);
    read_status(&decoder, read_mapping(&decoder, value_get(value, "status"), NULL), queue);
    if (!named || (decoder.failed && options->manifest)) {
        object_free(&queue->object);
        return NULL;
    }
    if (decoder.failed)
        queue->warning = arena_copy(&queue->object.arena, decoder_fault_without_line(&decoder));
    if (value_get(value_at(value, "metadata.annotations"), GROUP_LIMITS_KEY))
        warn(queue, "berth doesn't apply " GROUP_LIMITS_KEY);
    queue->digest = digest_of(value, queue);
    return &queue->object;
}

/* Volcano always shows CPU and memory, and anything else only while it is in use. */
static bool write_amount(struct json_writer *json, const struct queue_object *queue, atom name,
                         int64_t used)
{
    char text[QUANTITY_TEXT_SIZE];

    if (used || name == RESOURCE_CPU || name == RESOURCE_MEMORY)
        json_string(json, name, amount_format(name, used, text));
    else
        json_null(json, name);
    return used != resources_get(&queue->shown, name);
}

bool volcano_queue_write_status(struct text *out, const struct queue_object *queue,
                                const struct resources *usage)
{
    struct json_writer json = {.out = out};
    struct arena scratch = {0};
    struct resources all = {0};
    bool changes = false;

    resources_set(&all, &scratch, RESOURCE_CPU, 0);
    resources_set(&all, &scratch, RESOURCE_MEMORY, 0);
    VECTOR_EACH (amount, &queue->shown)
        resources_set(&all, &scratch, amount->name, 0);
    VECTOR_EACH (amount, usage)
        resources_set(&all, &scratch, amount->name, amount->value);

    json_begin_object(&json, NULL);
    json_begin_object(&json, "metadata");
    json_string(&json, "uid", queue->object.uid);
    json_end_object(&json);
    json_begin_object(&json, "status");
    json_begin_object(&json, "allocated");
    VECTOR_EACH (amount, &all)
        changes |= write_amount(&json, queue, amount->name, amount->value);
    json_end_object(&json);
    json_end_object(&json);
    json_end_object(&json);
    arena_free(&scratch);
    return changes;
}

void volcano_queue_write_new(struct text *out, const char *name)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    json_string(&json, "apiVersion", "scheduling.volcano.sh/v1beta1");
    json_string(&json, "kind", "Queue");
    json_begin_object(&json, "metadata");
    json_string(&json, "name", name);
    json_end_object(&json);
    json_begin_object(&json, "spec");
    json_integer(&json, "weight", 1);
    json_bool(&json, "reclaimable", !string_equal(name, ROOT_QUEUE));
    json_end_object(&json);
    json_end_object(&json);
}
