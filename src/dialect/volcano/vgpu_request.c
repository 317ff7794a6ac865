/* What a pod asks of shared GPUs: its containers' resources, and the annotations that narrow the
 * choice. */
#include "dialect/comma_list.h"
#include "dialect/kubernetes/decoder.h"
#include "dialect/pod_readers.h"
#include "dialect/volcano/vgpu.h"

#define MODE_KEY VGPU_PREFIX "mode"
#define GROUP_POLICY_KEY VGPU_PREFIX "podgroup-policy"

enum {
    MOST_FILTER_ITEMS = 256
};

/* A container's amounts, either of which may be NULL. */
struct amounts {
    const struct value *requests;
    const struct value *limits;
};

static bool names_shared_gpus(const struct resources *request)
{
    VECTOR_EACH (amount, request) {
        if (string_starts_with(amount->name, VGPU_PREFIX))
            return true;
    }
    return false;
}

void vgpu_drop_percentage(struct resources *resources)
{
    size_t kept = 0;

    VECTOR_EACH (amount, resources) {
        if (!string_equal(amount->name, VGPU_PERCENTAGE))
            resources->items[kept++] = *amount;
    }
    resources->count = kept;
}

static struct amounts amounts_of(const struct value *container)
{
    return (struct amounts){value_at(container, "resources.requests"),
                            value_at(container, "resources.limits")};
}

/* What is not a quantity counts as 0 here: the reader of requests has reported it. */
static int64_t amount_of(struct amounts amounts, const char *name)
{
    const struct value *request = value_get(amounts.requests, name);
    const struct value *value = request ? request : value_get(amounts.limits, name);
    quantity amount;

    if (!value || !value->text || !quantity_parse(value->text, &amount) || amount < 0)
        return 0;
    return quantity_to_amount(amount, name);
}

/* Leaves a count of 0 if the amounts ask for no device. */
static bool read_ask(struct amounts amounts, struct device_ask *ask, struct error *error)
{
    int64_t count = amount_of(amounts, VGPU_NUMBER);
    int64_t memory = amount_of(amounts, VGPU_MEMORY);
    int64_t percentage = amount_of(amounts, VGPU_PERCENTAGE);
    int64_t cores = amount_of(amounts, VGPU_CORES);

    if (!count && (memory || percentage || cores))
        return error_set(error, "without " VGPU_NUMBER " the device plugin would give it no GPU");
    if (count > MOST_DEVICES)
        return error_set(error, VGPU_NUMBER " may be at most %d", MOST_DEVICES);
    if (memory > INT32_MAX)
        return error_set(error, VGPU_MEMORY " is too large: it counts MiB, and takes no unit");
    if (percentage > 100)
        return error_set(error, VGPU_PERCENTAGE " may be at most 100");
    if (cores > 100)
        return error_set(error, VGPU_CORES " is a percentage of each GPU, and may be at most 100");
    if (!percentage && !memory)
        percentage = 100;
    *ask = (struct device_ask){
        .count = (int32_t)count,
        .memory = percentage ? 0 : (int32_t)memory,
        .memory_share = (int32_t)percentage * VGPU_PERCENT,
        .compute = (int32_t)cores * VGPU_PERCENT,
    };
    return true;
}

static bool fail_in(const struct value *container, const char *cause, struct error *error)
{
    const char *name = value_text_at(container, "name");

    return error_set(error, "container \"%.80s\": %s", name ? name : "", cause);
}

static bool read_containers(const struct value *spec, struct device_request *draft,
                            struct error *error)
{
    struct device_ask ask = {0};
    struct error cause;
    int32_t position = 0;
    int32_t total = 0;

    VALUE_EACH (container, value_get(spec, "containers")) {
        if (!read_ask(amounts_of(container), &ask, &cause))
            return fail_in(container, cause.message, error);
        ask.container = position++;
        total += ask.count;
        if (total > MOST_GRANTS)
            return error_set(error, "its containers may ask for at most %d of " VGPU_NUMBER,
                             MOST_GRANTS);
        if (ask.count)
            *arena_append(&draft->shared.arena, &draft->asks) = ask;
    }
    VALUE_EACH (container, value_get(spec, "initContainers")) {
        if (!read_ask(amounts_of(container), &ask, &cause) || ask.count)
            return fail_in(container, "the device plugin shares no GPUs with init containers",
                           error);
    }
    return true;
}

static const char *text_of(const struct value *annotations, const char *key)
{
    const struct value *value = value_get(annotations, key);

    return value && value->text ? value->text : "";
}

static bool read_items(const struct value *annotations, const char *key, struct arena *arena,
                       struct atoms *out, struct error *error)
{
    const char *rest = text_of(annotations, key);
    struct text item = {0};

    while (out->count <= MOST_FILTER_ITEMS && comma_list_next(&rest, &item))
        atoms_add(out, arena, text_string(&item));
    text_free(&item);
    return out->count <= MOST_FILTER_ITEMS ||
           error_set(error, "%s may list at most %d items", key, MOST_FILTER_ITEMS);
}

static bool read_annotations(const struct value *annotations, struct device_request *draft,
                             struct error *error)
{
    struct arena *arena = &draft->shared.arena;
    struct device_filter *filter = &draft->filter;
    const char *mode = text_of(annotations, MODE_KEY);

    if (*mode && !string_equal(mode, "hami-core"))
        return error_set(error, MODE_KEY ": berth shares GPUs only as hami-core, not as \"%.80s\"",
                         mode);
    if (string_equal(text_of(annotations, GROUP_POLICY_KEY), "spread"))
        return error_set(error, GROUP_POLICY_KEY ": berth doesn't keep a group's pods on "
                                                 "different GPUs");
    return read_items(annotations, "nvidia.com/use-gputype", arena, &filter->models, error) &&
           read_items(annotations, "nvidia.com/nouse-gputype", arena, &filter->refused_models,
                      error) &&
           read_items(annotations, VGPU_PREFIX "use-gpuuuid", arena, &filter->ids, error) &&
           read_items(annotations, VGPU_PREFIX "nouse-gpuuuid", arena, &filter->refused_ids, error);
}

/* Consumes the draft. Even a faulty request is kept, since its pod may be bound already. */
static void give_request(struct device_request *draft, struct shape *shape)
{
    vgpu_drop_percentage(&shape->request);
    if (draft->asks.count)
        shape->devices = device_request_intern(draft);
    else
        device_request_release(draft);
}

void volcano_read_shared_gpus(const struct pod_reading *reading)
{
    if (!names_shared_gpus(&reading->shape->request))
        return;

    struct device_request *draft = device_request_draft();
    struct error error;

    if (!read_containers(reading->spec, draft, &error) ||
        !read_annotations(reading->annotations, draft, &error))
        pod_refuse(reading, "%s", error.message);
    give_request(draft, reading->shape);
    if (reading->pod->node_name)
        vgpu_read_assignment(reading->annotations, reading->pod);
}

bool vgpu_read_role(const struct value *amounts, const struct value *annotations,
                    struct shape *draft, struct error *error)
{
    if (!names_shared_gpus(&draft->request))
        return true;

    struct device_request *request = device_request_draft();
    struct device_ask ask = {0};
    bool ok = read_ask((struct amounts){.requests = amounts}, &ask, error) &&
              read_annotations(annotations, request, error);

    if (ask.count)
        *arena_append(&request->shared.arena, &request->asks) = ask;
    give_request(request, draft);
    return ok;
}
