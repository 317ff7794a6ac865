#include "dialect/volcano/hyper_node.h"

#include "base/regex.h"
#include "dialect/kubernetes/selectors.h"

static const char *read_pattern(struct decoder *decoder, struct arena *arena,
                                const struct value *match)
{
    const struct value *field =
        read_required(decoder, read_mapping(decoder, match, NAMES("pattern")), "pattern");
    const char *pattern = read_string(decoder, field, "");
    struct error cause;
    struct regex *regex = regex_compile(pattern, &cause);

    if (!regex)
        value_fail(field, decoder_fault(decoder), "not a regular expression: %s", cause.message);
    regex_free(regex);
    return arena_copy(arena, pattern);
}

static atom read_name(struct decoder *decoder, struct arena *arena, const struct value *match)
{
    read_mapping(decoder, match, NAMES("name"));
    return arena_atom(arena, read_string(decoder, read_required(decoder, match, "name"), ""));
}

/* Each of the domain's lists has room for one more. */
static void read_member(struct decoder *decoder, const struct value *member,
                        struct network_domain *domain)
{
    struct arena *arena = &domain->object.arena;

    read_mapping(decoder, member, NAMES("type", "selector"));

    bool is_child =
        read_choice(decoder, read_required(decoder, member, "type"), NAMES("Node", "HyperNode"), 0);
    const struct value *selector = read_mapping(decoder, value_get(member, "selector"),
                                                NAMES("exactMatch", "regexMatch", "labelMatch"));
    const struct value *exact = value_get(selector, "exactMatch");
    const struct value *regex = value_get(selector, "regexMatch");
    const struct value *labels = value_get(selector, "labelMatch");
    struct atoms *names = is_child ? &domain->child_names : &domain->node_names;
    struct patterns *patterns = is_child ? &domain->child_patterns : &domain->node_patterns;

    if (!!exact + !!regex + !!labels != 1)
        value_fail(member, decoder_fault(decoder),
                   "its selector needs exactly one of exactMatch, regexMatch and labelMatch");
    else if (exact)
        names->items[names->count++] = read_name(decoder, arena, exact);
    else if (regex)
        patterns->items[patterns->count++] = read_pattern(decoder, arena, regex);
    else if (is_child)
        value_fail(labels, decoder_fault(decoder), "is only for members of type Node");
    else
        domain->node_selectors.items[domain->node_selectors.count++] =
            read_selector(decoder, arena, labels);
}

static void read_spec(struct decoder *decoder, const struct value *spec,
                      struct network_domain *domain)
{
    struct arena *arena = &domain->object.arena;
    const struct value *members = read_list(decoder, value_get(spec, "members"));
    size_t count = count_of(members);

    domain->tier = read_int32(decoder, read_required(decoder, spec, "tier"), 0, INT32_MAX, 0);
    domain->tier_name = arena_atom(arena, read_string(decoder, value_get(spec, "tierName"), NULL));
    domain->node_names.items = arena_alloc(arena, count, sizeof(atom));
    domain->child_names.items = arena_alloc(arena, count, sizeof(atom));
    domain->node_patterns.items = arena_alloc(arena, count, sizeof(const char *));
    domain->child_patterns.items = arena_alloc(arena, count, sizeof(const char *));
    domain->node_selectors.items = arena_alloc(arena, count, sizeof(struct selector));
    VALUE_EACH (member, members)
        read_member(decoder, member, domain);
}

struct object *hyper_node_decode(const struct value *value, const struct decode_options *options,
                                 struct error *error)
{
    struct network_domain *domain = object_create(OBJECT_NETWORK_DOMAIN, sizeof(*domain));
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_metadata(&decoder, value, false, NULL, &domain->object);
    read_spec(&decoder,
              read_mapping(&decoder, read_required(&decoder, value, "spec"),
                           NAMES("tier", "tierName", "members")),
              domain);
    if (!decoder.failed)
        return &domain->object;
    object_free(&domain->object);
    return NULL;
}
