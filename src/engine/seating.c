#include "engine/seating.h"

#include "engine/node_groups.h"

void crew_note_seats(const struct crew *crew, int *seats)
{
    VECTOR_EACH (member, &crew->members)
        seats[member->seniority] = allocation_node(&member->task->allocation);
}

static bool holds_all(const struct node_group *group, const struct crew *crew, const int *seats,
                      struct bitmap *nodes)
{
    bitmap_clear_all(nodes);
    node_group_mark(group, nodes);
    for (size_t i = 0; i < crew->members.count; i++) {
        if (seats[i] != NO_NODE && !bitmap_test(nodes, seats[i]))
            return false;
    }
    return true;
}

bool seats_keep_locality(struct engine *engine, struct crew *crew, const int *seats)
{
    struct search search;
    struct node_groups groups;
    bool kept = false;

    if (!crew->locality)
        return true;
    search_begin(&search, engine, crew, NULL);
    node_groups_build(&groups, &search);
    bitmap_resize(&search.bounds, engine->world.cluster.width);
    VECTOR_EACH (group, &groups.levels.items[groups.required_level].groups)
        kept = kept || ((*group)->allowed && holds_all(*group, crew, seats, &search.bounds));
    node_groups_free(&groups);
    search_end(&search);
    return kept;
}

static bool can_sit(struct engine *engine, const struct task *task, int node)
{
    const struct shape *shape = task->pod->shape;

    return bitmap_test(placer_screened(&engine->placer, shape, task->pipeline), node) &&
           placer_fits(&engine->placer, &(struct request){task->pod, task->pipeline, NULL}, node) &&
           !quota_check(engine, task->job, &shape->request).quota;
}

bool crew_take_seats(struct engine *engine, struct crew *crew, const int *seats)
{
    size_t placed_before;

    /* A member may need one that comes after it as a neighbour. */
    do {
        placed_before = crew->placed;
        VECTOR_EACH (member, &crew->members) {
            int node = seats[member->seniority];

            if (node == NO_NODE || member_is_placed(member) || !can_sit(engine, member->task, node))
                continue;
            txn_place(&engine->txn, &member->task->allocation, node);
            crew_count(crew, member, true);
        }
    } while (crew_shortfall(crew) && crew->placed > placed_before);
    return !crew_shortfall(crew);
}
