#include "dialect/kubernetes/quota.h"

#define REQUESTS_PREFIX "requests."

/* NULL if the key stands for nothing that a pod requests. */
static const char *requested_name(const char *key)
{
    if (string_equal(key, "count/pods"))
        return RESOURCE_PODS;
    if (string_starts_with(key, "limits.") || string_starts_with(key, "count/") ||
        strstr(key, ".storageclass.storage.k8s.io/"))
        return NULL;
    if (string_starts_with(key, REQUESTS_PREFIX))
        key += strlen(REQUESTS_PREFIX);
    if (strchr(key, '/') || string_starts_with(key, "hugepages-"))
        return key;
    return string_listed(key, NAMES("cpu", "memory", "pods", "ephemeral-storage")) ? key : NULL;
}

struct resources read_quota_resources(struct decoder *decoder, struct arena *arena,
                                      const struct value *value)
{
    struct resources all = {0};

    value = read_mapping(decoder, value, NULL);
    all.items = arena_alloc(arena, count_of(value), sizeof(struct amount));
    VALUE_EACH (member, value) {
        quantity given = read_quantity(decoder, member);
        atom name = arena_atom(arena, requested_name(member->key));

        if (name)
            all.items[all.count++] = (struct amount){name, quantity_to_amount(given, name)};
    }
    resources_sort(&all);

    struct resources merged = {.items = all.items};

    VECTOR_EACH (amount, &all) {
        struct amount *last = merged.count ? &merged.items[merged.count - 1] : NULL;

        if (last && last->name == amount->name)
            last->value = MIN(last->value, amount->value);
        else
            merged.items[merged.count++] = *amount;
    }
    return merged;
}

struct object *resource_quota_decode(const struct value *value,
                                     const struct decode_options *options, struct error *error)
{
    struct resource_quota *quota = object_create(OBJECT_RESOURCE_QUOTA, sizeof(*quota));
    struct arena *arena = &quota->object.arena;
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_mapping(&decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    read_metadata(&decoder, value, true, options->default_namespace, &quota->object);

    const struct value *spec =
        read_mapping(&decoder, value_get(value, "spec"), NAMES("hard", "scopes", "scopeSelector"));

    quota->hard = read_quota_resources(&decoder, arena, value_get(spec, "hard"));
    quota->used = read_quota_resources(&decoder, arena, value_at(value, "status.used"));
    if (count_of(value_get(spec, "scopes")) ||
        count_of(value_at(spec, "scopeSelector.matchExpressions")))
        quota->hard.count = 0;
    if (!decoder.failed)
        return &quota->object;
    object_free(&quota->object);
    return NULL;
}
