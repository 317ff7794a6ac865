#include "dialect/kubernetes/request.h"

enum {
    /* Bounds the work for one pod, which is done a resource at a time. */
    MOST_RESOURCES = 256,
    /* What the allocation scores count for a container that doesn't say, in thousandths. */
    SCORED_CPU = 100,
};

#define SCORED_MEMORY ((quantity)200 * 1024 * 1024 * 1000)

/* Each list of amounts is a mapping in the tree, or NULL. */
struct requirements {
    const struct value *requests;
    const struct value *limits; /* read only in manifests: a server has already applied them */
};

struct container {
    bool runs_first; /* an init container that ends before the next starts */
    struct requirements spec;
    const struct value *running;   /* the requests in force, during a resize */
    const struct value *allocated; /* those that the kubelet has admitted */
};

struct demand {
    struct decoder *decoder;
    VECTOR(struct container) containers; /* in the order in which they start */
    struct requirements pod_level;
    const struct value *overhead;
    bool resize_infeasible;
    size_t name_count;
    const char *names[MOST_RESOURCES];
};

/* How much of one resource is asked for. An explicit zero is stated. */
struct asked {
    bool stated;
    quantity real;
    quantity scored; /* with a default for each container that doesn't state it */
};

bool init_container_is_sidecar(const struct value *container)
{
    return string_equal(value_text_at(container, "restartPolicy"), "Always");
}

static bool is_huge_pages(const char *name)
{
    return string_starts_with(name, "hugepages-");
}

static bool is_pod_level(const char *name)
{
    return string_equal(name, "cpu") || string_equal(name, "memory") || is_huge_pages(name);
}

static bool is_extended(const char *name)
{
    return strchr(name, '/') && !strstr(name, "kubernetes.io/");
}

static void note_name(struct demand *demand, const struct value *amount)
{
    for (size_t i = 0; i < demand->name_count; i++) {
        if (string_equal(demand->names[i], amount->key))
            return;
    }
    if (demand->name_count < MOST_RESOURCES)
        demand->names[demand->name_count++] = amount->key;
    else
        value_fail(amount, decoder_fault(demand->decoder), "a pod may name at most %d resources",
                   MOST_RESOURCES);
}

static void check_amount(struct decoder *decoder, const struct value *amount)
{
    const char *name = amount->key;

    if (!is_pod_level(name) && !strchr(name, '/') && strcmp(name, "ephemeral-storage") != 0)
        value_fail(amount, decoder_fault(decoder),
                   "a resource is cpu, memory, ephemeral-storage or hugepages-SIZE, or has a "
                   "domain, as nvidia.com/gpu has");
    if (read_quantity(decoder, amount) % 1000 && is_extended(name))
        value_fail(amount, decoder_fault(decoder), "must be a whole number");
}

static const struct value *read_amounts(struct demand *demand, const struct value *value)
{
    value = read_mapping(demand->decoder, value, NULL);
    VALUE_EACH (amount, value) {
        note_name(demand, amount);
        if (demand->decoder->manifest)
            check_amount(demand->decoder, amount);
    }
    return value;
}

static void check_against_limit(struct decoder *decoder, const struct value *request,
                                const struct value *limit)
{
    if (!limit || request->type == VALUE_NULL || decoder->failed)
        return;

    quantity excess = read_quantity(decoder, request) - read_quantity(decoder, limit);

    if (excess && (is_extended(request->key) || is_huge_pages(request->key)))
        value_fail(request, decoder_fault(decoder), "must equal its limit of %s", limit->text);
    else if (excess > 0)
        value_fail(request, decoder_fault(decoder), "must not exceed its limit of %s", limit->text);
}

static struct requirements read_requirements(struct demand *demand, const struct value *owner)
{
    struct decoder *decoder = demand->decoder;
    const struct value *value =
        read_mapping(decoder, value_get(owner, "resources"), NAMES("requests", "limits", "claims"));
    struct requirements result = {.requests = read_amounts(demand, value_get(value, "requests"))};

    if (decoder->manifest) {
        result.limits = read_amounts(demand, value_get(value, "limits"));
        VALUE_EACH (request, result.requests)
            check_against_limit(decoder, request, value_get(result.limits, request->key));
    }
    return result;
}

static void read_containers(struct demand *demand, const struct value *list,
                            const struct value *statuses, bool init)
{
    VALUE_EACH (item, read_list(demand->decoder, list)) {
        struct container container = {
            .runs_first = init && !init_container_is_sidecar(item),
            .spec = read_requirements(demand, item),
        };
        const struct value *status =
            statuses ? find_item(statuses, "name", value_text_at(item, "name")) : NULL;

        if (!container.runs_first && value_get(status, "resources")) {
            container.running = read_amounts(demand, value_at(status, "resources.requests"));
            container.allocated = read_amounts(demand, value_get(status, "allocatedResources"));
            if (demand->resize_infeasible)
                container.spec = (struct requirements){0};
        }
        vector_push(&demand->containers, container);
    }
}

static void raise_to(struct decoder *decoder, struct asked *asked, const struct value *amount)
{
    if (!amount)
        return;

    quantity value = read_quantity(decoder, amount);

    asked->stated = true;
    asked->real = MAX(asked->real, value);
}

static struct asked ask_container(struct decoder *decoder, const struct container *container,
                                  atom name)
{
    const struct value *request = value_get(container->spec.requests, name);
    struct asked asked = {0};

    raise_to(decoder, &asked, request ? request : value_get(container->spec.limits, name));
    raise_to(decoder, &asked, value_get(container->running, name));
    raise_to(decoder, &asked, value_get(container->allocated, name));
    if (asked.stated)
        asked.scored = asked.real;
    else
        asked.scored = name == RESOURCE_CPU ? SCORED_CPU : SCORED_MEMORY;
    return asked;
}

/* The peak over the pod's life: each container runs beside the lasting ones that started earlier.
 */
static struct asked ask_containers(const struct demand *demand, atom name)
{
    struct asked lasting = {0};
    struct asked peak = {0};

    VECTOR_EACH (container, &demand->containers) {
        struct asked now = ask_container(demand->decoder, container, name);

        now.real += lasting.real;
        now.scored += lasting.scored;
        if (!container->runs_first)
            lasting = now;
        peak.stated = peak.stated || now.stated;
        peak.real = MAX(peak.real, now.real);
        peak.scored = MAX(peak.scored, now.scored);
    }
    return peak;
}

/* The pod-level amount that takes the place of the containers', or NULL. */
static const struct value *pod_level_amount(const struct demand *demand, atom name,
                                            const struct asked *containers)
{
    const struct requirements *pod = &demand->pod_level;

    if ((!pod->requests && !pod->limits) || !is_pod_level(name))
        return NULL;

    const struct value *request = value_get(pod->requests, name);

    if (request || (containers->stated && !is_huge_pages(name)))
        return request;
    return value_get(pod->limits, name);
}

static void add_resource(const struct demand *demand, atom name, struct shape *draft)
{
    struct decoder *decoder = demand->decoder;
    struct asked containers = ask_containers(demand, name);
    const struct value *pod_level = pod_level_amount(demand, name, &containers);
    const struct value *overhead = value_get(demand->overhead, name);
    quantity own = pod_level ? read_quantity(decoder, pod_level) : containers.real;
    quantity extra = read_quantity(decoder, overhead);
    int64_t total = quantity_to_amount(own + extra, name);

    if (decoder->checks_fields && own < containers.real)
        value_fail(pod_level, decoder_fault(decoder), "must cover what the containers request");
    if (total && name != RESOURCE_PODS)
        draft->request.items[draft->request.count++] = (struct amount){name, total};
    if (name != RESOURCE_CPU && name != RESOURCE_MEMORY)
        return;

    /* Beside pod-level requests, defaults are counted only for a resource that nothing states. */
    bool has_pod_level = count_of(demand->pod_level.requests) || count_of(demand->pod_level.limits);
    bool stated = containers.stated || pod_level || overhead;
    int64_t incoming = quantity_to_amount(containers.scored + extra, name);
    int64_t placed = has_pod_level && stated ? total : incoming;

    *(name == RESOURCE_CPU ? &draft->scored_incoming.cpu : &draft->scored_incoming.memory) =
        incoming;
    *(name == RESOURCE_CPU ? &draft->scored_placed.cpu : &draft->scored_placed.memory) = placed;
}

static void check_pod_level_names(struct decoder *decoder, const struct value *amounts)
{
    VALUE_EACH (amount, amounts) {
        if (decoder->checks_fields && !is_pod_level(amount->key))
            value_fail(amount, decoder_fault(decoder),
                       "only cpu, memory and hugepages-SIZE can be set for the whole pod");
    }
}

/* The rest of its names, which take 2 KiB, are left unset. */
static void demand_init(struct demand *demand, struct decoder *decoder)
{
    memset(demand, 0, offsetof(struct demand, names));
    demand->decoder = decoder;
    demand->names[demand->name_count++] = RESOURCE_CPU;
    demand->names[demand->name_count++] = RESOURCE_MEMORY;
}

/* Consumes the demand. */
static void fill_request(struct demand *demand, struct shape *draft)
{
    struct arena *arena = &draft->shared.arena;

    draft->request.items = arena_alloc(arena, demand->name_count + 1, sizeof(struct amount));
    draft->request.items[draft->request.count++] = (struct amount){RESOURCE_PODS, 1};
    for (size_t i = 0; i < demand->name_count; i++)
        add_resource(demand, arena_atom(arena, demand->names[i]), draft);
    resources_sort(&draft->request);
    vector_free(&demand->containers);
}

void read_request(struct decoder *decoder, const struct value *spec, const struct value *status,
                  struct shape *draft)
{
    const struct value *resize =
        find_item(value_get(status, "conditions"), "type", "PodResizePending");
    struct demand demand;

    demand_init(&demand, decoder);
    demand.resize_infeasible = string_equal(value_text_at(resize, "reason"), "Infeasible");
    read_containers(&demand, value_get(spec, "initContainers"),
                    value_get(status, "initContainerStatuses"), true);
    read_containers(&demand, value_get(spec, "containers"), value_get(status, "containerStatuses"),
                    false);
    demand.overhead = read_amounts(&demand, value_get(spec, "overhead"));
    demand.pod_level = read_requirements(&demand, spec);
    check_pod_level_names(decoder, demand.pod_level.requests);
    check_pod_level_names(decoder, demand.pod_level.limits);

    fill_request(&demand, draft);
}

void read_plain_request(struct decoder *decoder, const struct value *amounts, struct shape *draft)
{
    struct demand demand;

    demand_init(&demand, decoder);
    vector_push(&demand.containers, (struct container){0});
    demand.containers.items[0].spec.requests = read_amounts(&demand, amounts);
    fill_request(&demand, draft);
}
