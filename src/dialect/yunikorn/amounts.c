#include "dialect/yunikorn/amounts.h"

#include "dialect/kubernetes/decoder.h"
#include "dialect/kubernetes/names.h"
#include "dialect/yunikorn/scalars.h"
#include "model/quantity.h"

#define SPACES " \t"

atom yunikorn_resource(struct config *config, const struct value *entry)
{
    if (string_equal(entry->key, "vcore"))
        return RESOURCE_CPU;
    if (label_key_fault(entry->key)) {
        config_unsupported(config, entry, "it has no effect, since no resource can have this name");
        return NULL;
    }
    if (!string_equal(entry->key, "cpu"))
        return arena_atom(&config->policy->arena, entry->key);
    config_unsupported(config, entry, "it has no effect, as in YuniKorn, which calls CPU vcore");
    return NULL;
}

/* YuniKorn's grammar is a part of Kubernetes', but for spaces before the suffix. */
static bool parse_amount(const char *text, bool is_cpu, quantity *out)
{
    static const char *const suffixes[] = {"",   "k",  "M",  "G",  "T",  "P",  "E",
                                           "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", NULL};
    const char *digits = text + strspn(text, SPACES);
    size_t length = strspn(digits, "0123456789");
    const char *suffix = digits + length + strspn(digits + length, SPACES);
    size_t suffix_length = strcspn(suffix, SPACES);
    const char *rest = suffix + suffix_length;
    struct text joined = {0};

    text_append_bytes(&joined, digits, length);
    text_append_bytes(&joined, suffix, suffix_length);

    const char *unit = text_string(&joined) + length;
    bool good = length && !rest[strspn(rest, SPACES)] &&
                (string_listed(unit, suffixes) || (is_cpu && string_equal(unit, "m"))) &&
                quantity_parse(text_string(&joined), out);

    text_free(&joined);
    return good;
}

static bool read_amount(struct config *config, const struct value *entry, struct resources *out,
                        struct error *error)
{
    atom resource = yunikorn_resource(config, entry);
    const char *text = "";
    quantity amount;

    if (!yunikorn_string(entry, &text, error))
        return false;
    if (!parse_amount(text, resource == RESOURCE_CPU, &amount))
        return value_fail(entry, error, "must be a whole number, such as %s, not \"%.80s\"",
                          resource == RESOURCE_CPU ? "2 or 1500m" : "8, 500M or 64Gi", text);
    if (!resource)
        return true;
    if (quantity_to_amount(amount, resource) == INT64_MAX &&
        strcmp(text, "9223372036854775807") != 0)
        return value_fail(entry, error, "%.80s is too large", text);
    resources_set(out, &config->policy->arena, resource, quantity_to_amount(amount, resource));
    config_kept(config, entry);
    return true;
}

bool yunikorn_read_amounts(struct config *config, const struct value *mapping,
                           struct resources *out, struct error *error)
{
    if (!value_check_object(mapping, error))
        return false;
    if (count_of(mapping) > MAX_LISTED_RESOURCES)
        return value_fail(mapping, error, "may have at most %d entries", MAX_LISTED_RESOURCES);
    VALUE_EACH (entry, mapping) {
        if (!read_amount(config, entry, out, error))
            return false;
    }
    return true;
}

bool yunikorn_check_within(const struct value *place, const char *what,
                           const struct resources *amounts, const char *bound_name,
                           const struct resources *bound, struct error *error)
{
    VECTOR_EACH (amount, amounts) {
        const struct amount *most = resources_find(bound, amount->name);
        char found[QUANTITY_TEXT_SIZE];
        char allowed[QUANTITY_TEXT_SIZE];

        if (most && amount->value > most->value)
            return value_fail(place, error, "%s, %s %s, is more than %s, %s", what,
                              amount->name == RESOURCE_CPU ? "vcore" : amount->name,
                              amount_format(amount->name, amount->value, found), bound_name,
                              amount_format(amount->name, most->value, allowed));
    }
    return true;
}

bool yunikorn_unset_if_zero(struct resources *resources)
{
    VECTOR_EACH (amount, resources) {
        if (amount->value)
            return false;
    }
    *resources = (struct resources){0};
    return true;
}
