#include "dialect/kubernetes/budget.h"

#include "dialect/kubernetes/selectors.h"

struct portion {
    bool given;
    bool is_percentage;
    int64_t value;
};

struct declared_budget {
    struct budget budget;
    bool lacks_status;
    struct portion min_available;
    struct portion max_unavailable;
};

static struct portion read_portion(struct decoder *decoder, const struct value *value)
{
    struct portion portion = {.given = value != NULL};

    if (!value || !value->text || !string_ends_with(value->text, "%")) {
        portion.value = read_int32(decoder, value, 0, INT32_MAX, 0);
        return portion;
    }

    char *digits = xstrndup(value->text, strlen(value->text) - 1);

    portion.is_percentage = true;
    if (!parse_whole_number(digits, &portion.value) || portion.value < 0 || portion.value > 100)
        value_fail(value, decoder_fault(decoder), "\"%.80s\" must be from 0%% to 100%%",
                   value->text);
    free(digits);
    return portion;
}

static void read_spec(struct decoder *decoder, const struct value *spec,
                      struct declared_budget *declared)
{
    struct budget *budget = &declared->budget;

    read_mapping(decoder, spec,
                 NAMES("selector", "minAvailable", "maxUnavailable", "unhealthyPodEvictionPolicy"));
    budget->selector = read_selector(decoder, &budget->object.arena, value_get(spec, "selector"));
    declared->min_available = read_portion(decoder, value_get(spec, "minAvailable"));
    declared->max_unavailable = read_portion(decoder, value_get(spec, "maxUnavailable"));
    if (declared->min_available.given && declared->max_unavailable.given)
        value_fail(spec, decoder_fault(decoder),
                   "takes \"minAvailable\" or \"maxUnavailable\", not both");
}

static void read_status(struct decoder *decoder, const struct value *status,
                        struct declared_budget *declared)
{
    struct budget *budget = &declared->budget;
    struct arena *arena = &budget->object.arena;
    const struct value *allowed = value_get(status, "disruptionsAllowed");
    const struct value *disrupted = read_mapping(decoder, value_get(status, "disruptedPods"), NULL);

    budget->allowed = read_int32(decoder, allowed, 0, INT32_MAX, 0);
    budget->disrupted.items = arena_alloc(arena, count_of(disrupted), sizeof(atom));
    VALUE_EACH (pod, disrupted)
        budget->disrupted.items[budget->disrupted.count++] = arena_atom(arena, pod->key);

    /* kubectl writes a status of zeros into the manifests that it generates. */
    bool is_blank = !budget->allowed && !value_get(status, "observedGeneration") &&
                    string_equal(value_text_at(status, "expectedPods"), "0");

    declared->lacks_status = decoder->manifest && (!allowed || is_blank);
}

struct object *budget_decode(const struct value *value, const struct decode_options *options,
                             struct error *error)
{
    struct declared_budget *declared = object_create(OBJECT_BUDGET, sizeof(*declared));
    struct object *object = &declared->budget.object;
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_mapping(&decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    read_metadata(&decoder, value, true, options->default_namespace, object);
    read_spec(&decoder, value_get(value, "spec"), declared);
    read_status(&decoder, read_mapping(&decoder, value_get(value, "status"), NULL), declared);
    if (!decoder.failed)
        return object;
    object_free(object);
    return NULL;
}

bool budget_lacks_status(const struct budget *budget)
{
    return ((const struct declared_budget *)budget)->lacks_status;
}

/* Percentages round up. */
static int64_t portion_of(struct portion portion, int64_t whole)
{
    return portion.is_percentage ? (portion.value * whole + 99) / 100 : portion.value;
}

void budget_settle(struct budget *budget, int64_t expected, int64_t healthy)
{
    const struct declared_budget *declared = (struct declared_budget *)budget;
    int64_t needed = portion_of(declared->min_available, expected);

    if (declared->max_unavailable.given)
        needed = MAX(expected - portion_of(declared->max_unavailable, expected), 0);
    budget->allowed = (int32_t)MAX(healthy - needed, 0);
}
