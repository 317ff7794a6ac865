#include "dialect/yunikorn/scalars.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

enum {
    LONGEST_QUEUE_NAME = 64
};

bool yunikorn_string(const struct value *value, const char **out, struct error *error)
{
    if (!value || value->type != VALUE_BOOL)
        return value_as_string(value, out, error);
    *out = value->spelling ? value->spelling : value->text;
    return true;
}

bool yunikorn_word(struct arena *arena, const struct value *value, const char **out,
                   struct error *error)
{
    if (!yunikorn_string(value, out, error))
        return false;

    char *word = arena_copy(arena, *out);

    if (word)
        string_to_lower(word);
    *out = word;
    return true;
}

bool yunikorn_names(struct config *config, const struct value *list, struct atoms *out,
                    struct error *error)
{
    struct arena *arena = &config->policy->arena;

    if (!value_check_array(list, error))
        return false;
    *out = (struct atoms){.items = arena_alloc(arena, list ? list->count : 0, sizeof(atom))};
    VALUE_EACH (item, list) {
        const char *name = "";

        if (!yunikorn_string(item, &name, error))
            return false;
        out->items[out->count++] = arena_atom(arena, name);
    }
    return true;
}

bool yunikorn_max_applications(struct config *config, const struct value *mapping, int32_t *out,
                               struct error *error)
{
    const struct value *field = value_get(mapping, "maxapplications");
    int64_t count = 0;

    if (!value_as_integer(field, 0, INT64_MAX, &count, error))
        return false;
    *out = (int32_t)MIN(count, INT32_MAX);
    config_kept(config, field);
    return true;
}

bool yunikorn_is_user_name(const char *name)
{
    const char *rest = name + strspn(name, LETTERS DIGITS ":#/.@-");

    return strspn(name, LETTERS) && (!*rest || string_equal(rest, "$"));
}

bool yunikorn_is_group_name(const char *name)
{
    return strspn(name, LETTERS) && !name[strspn(name, LETTERS DIGITS ":.-")];
}

bool yunikorn_check_queue_name(const struct value *place, const char *name, size_t length,
                               struct error *error)
{
    if (length && length <= LONGEST_QUEUE_NAME && strspn(name, LETTERS DIGITS ":#/@-") >= length)
        return true;
    return value_fail(place, error,
                      "a queue's name must be 1 to %d letters, digits and _:#/@-, not \"%.*s\"",
                      LONGEST_QUEUE_NAME, (int)MIN(length, 80), name);
}
