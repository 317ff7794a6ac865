#include "model/queue.h"

static struct resources copy_resources(struct arena *arena, const struct resources *resources)
{
    struct resources copy;

    arena_slice(arena, &copy, resources->count);
    for (size_t i = 0; i < copy.count; i++)
        copy.items[i] = (struct amount){arena_retain(arena, resources->items[i].name),
                                        resources->items[i].value};
    return copy;
}

struct queue_settings queue_settings_copy(struct arena *arena,
                                          const struct queue_settings *settings)
{
    struct queue_settings copy = *settings;

    copy.guaranteed = copy_resources(arena, &settings->guaranteed);
    copy.deserved = copy_resources(arena, &settings->deserved);
    copy.maximum = copy_resources(arena, &settings->maximum);
    copy.access.users = atoms_copy(arena, &settings->access.users);
    copy.access.groups = atoms_copy(arena, &settings->access.groups);
    arena_slice(arena, &copy.limits, settings->limits.count);
    for (size_t i = 0; i < copy.limits.count; i++) {
        const struct queue_limit *limit = &settings->limits.items[i];

        copy.limits.items[i] = (struct queue_limit){
            atoms_copy(arena, &limit->users), atoms_copy(arena, &limit->groups),
            copy_resources(arena, &limit->maximum), limit->max_jobs};
    }
    copy.required_nodes = node_selectors_intersect(arena, &settings->required_nodes, NULL);
    arena_slice(arena, &copy.preferred_nodes, settings->preferred_nodes.count);
    for (size_t i = 0; i < copy.preferred_nodes.count; i++)
        copy.preferred_nodes.items[i] =
            node_terms_intersect(arena, &settings->preferred_nodes.items[i], NULL);
    return copy;
}

bool access_admits(const struct access_list *access, const struct submitter *submitter)
{
    VECTOR_EACH (group, &submitter->groups) {
        if (atoms_contain(&access->groups, *group))
            return true;
    }
    return access->everyone || atoms_contain(&access->users, submitter->user);
}
