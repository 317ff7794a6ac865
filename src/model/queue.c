#include "model/queue.h"

struct queue_settings queue_settings_copy(struct arena *arena,
                                          const struct queue_settings *settings)
{
    struct queue_settings copy = *settings;

    copy.guaranteed = resources_copy(arena, &settings->guaranteed);
    copy.deserved = resources_copy(arena, &settings->deserved);
    copy.maximum = resources_copy(arena, &settings->maximum);
    copy.access.users = atoms_copy(arena, &settings->access.users);
    copy.access.groups = atoms_copy(arena, &settings->access.groups);
    arena_slice(arena, &copy.limits, settings->limits.count);
    for (size_t i = 0; i < copy.limits.count; i++) {
        const struct queue_limit *limit = &settings->limits.items[i];

        copy.limits.items[i] = (struct queue_limit){
            atoms_copy(arena, &limit->users), atoms_copy(arena, &limit->groups),
            resources_copy(arena, &limit->maximum), limit->max_jobs};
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
