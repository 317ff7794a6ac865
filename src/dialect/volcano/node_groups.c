#include "dialect/volcano/node_groups.h"

#define NODE_GROUP_LABEL "volcano.sh/nodegroup-name"
#define REQUIRED_KEY "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED_KEY "preferredDuringSchedulingIgnoredDuringExecution"

enum {
    REQUIRED_WEIGHT = 100,
    PREFERRED_WEIGHT = 50,
};

struct group_lists {
    struct atoms required;
    struct atoms preferred;
};

static struct group_lists read_lists(struct decoder *decoder, struct arena *arena,
                                     const struct value *value)
{
    struct group_lists lists;

    read_mapping(decoder, value, NAMES(REQUIRED_KEY, PREFERRED_KEY));
    lists.required = read_atoms(decoder, arena, value_get(value, REQUIRED_KEY));
    lists.preferred = read_atoms(decoder, arena, value_get(value, PREFERRED_KEY));
    return lists;
}

static void add_test(struct node_term *term, struct arena *arena, enum selector_operator test,
                     struct atoms groups)
{
    term->labels.present = true;
    *arena_append(arena, &term->labels.requirements) =
        (struct requirement){arena_atom(arena, NODE_GROUP_LABEL), test, groups};
}

static void prefer(struct queue_settings *settings, struct arena *arena,
                   enum selector_operator test, struct atoms groups, int32_t weight)
{
    if (!groups.count)
        return;

    struct node_term *term = arena_append(arena, &settings->preferred_nodes);

    term->weight = weight;
    add_test(term, arena, test, groups);
}

/* Any group that is named may be used, even one that the queue would rather avoid. */
static struct atoms usable_groups(struct arena *arena, const struct group_lists *wanted,
                                  const struct group_lists *avoided)
{
    const struct atoms *lists[] = {&wanted->required, &wanted->preferred, &avoided->preferred};
    struct atoms groups = {0};

    groups.items =
        arena_alloc(arena, lists[0]->count + lists[1]->count + lists[2]->count, sizeof(atom));
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        VECTOR_EACH (group, lists[i])
            groups.items[groups.count++] = *group;
    }
    return groups;
}

void volcano_read_node_groups(struct decoder *decoder, struct arena *arena,
                              const struct value *affinity, struct queue_settings *settings)
{
    read_mapping(decoder, affinity, NAMES("nodeGroupAffinity", "nodeGroupAntiAffinity"));

    struct group_lists wanted =
        read_lists(decoder, arena, value_get(affinity, "nodeGroupAffinity"));
    struct group_lists avoided =
        read_lists(decoder, arena, value_get(affinity, "nodeGroupAntiAffinity"));
    bool wants_some = wanted.required.count || wanted.preferred.count;

    if (!wants_some && !avoided.required.count && !avoided.preferred.count)
        return;

    struct node_term *term = arena_append(arena, &settings->required_nodes.terms);

    settings->required_nodes.present = true;
    if (wants_some)
        add_test(term, arena, SELECT_IN, usable_groups(arena, &wanted, &avoided));
    else
        add_test(term, arena, SELECT_EXISTS, (struct atoms){0});
    if (avoided.required.count)
        add_test(term, arena, SELECT_NOT_IN, avoided.required);
    prefer(settings, arena, SELECT_IN, wanted.required, REQUIRED_WEIGHT);
    prefer(settings, arena, SELECT_IN, wanted.preferred, PREFERRED_WEIGHT);
    prefer(settings, arena, SELECT_NOT_IN, avoided.preferred, PREFERRED_WEIGHT);
}

struct node_selector volcano_nodes_without_affinity(struct arena *arena, bool strict)
{
    struct node_selector nodes = {.present = true};
    struct node_term *term = arena_append(arena, &nodes.terms);

    add_test(term, arena, SELECT_DOES_NOT_EXIST, (struct atoms){0});
    if (strict)
        add_test(term, arena, SELECT_EXISTS, (struct atoms){0});
    return nodes;
}
