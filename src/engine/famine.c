#include "engine/famine.h"

#include "engine/state.h"

/* Of those that stop the need, the one for the largest amount, since it should last longest. */
static struct famine *find_famine(const struct lanes *lanes, const struct unit_need *need,
                                  const struct outlook *outlook)
{
    struct famine *best = NULL;

    LIST_EACH (famine, &lanes->famines, struct famine, link) {
        const struct shortage *shortage = &famine->shortage;

        if (shortage_stops(shortage, need, outlook) &&
            (!best || (shortage->resource == best->shortage.resource &&
                       shortage->amount > best->shortage.amount)))
            best = famine;
    }
    return best;
}

static bool join_existing(struct engine *engine, struct lane *lane, const struct outlook *outlook)
{
    struct unit_need need;

    for (size_t cursor = 0; unit_next_need(engine, lane_first(lane), &cursor, &need);) {
        struct famine *famine = find_famine(&engine->lanes, &need, outlook);

        if (!famine)
            continue;
        lane_unwatch(&engine->lanes, lane);
        famine->least_need = MIN(famine->least_need, need.count);
        list_append(&famine->lanes, &lane->in_watch);
        lane->famine = famine;
        return true;
    }
    return false;
}

bool famines_take(struct engine *engine, struct lane *lane)
{
    struct outlook outlook = outlook_for_placing(engine, lane_first(lane));
    struct shortage shortage;

    if (join_existing(engine, lane, &outlook))
        return true;
    if (!shortage_find(engine, lane_first(lane), &outlook, &shortage))
        return false;

    struct famine *famine = xmalloc(sizeof(*famine));

    *famine = (struct famine){shortage, .least_need = SIZE_MAX};
    atom_retain(shortage.resource);
    list_append(&engine->lanes.famines, &famine->link);
    return join_existing(engine, lane, &outlook);
}

void famine_leave(struct lanes *lanes, struct lane *lane)
{
    struct famine *famine = lane->famine;

    lane->famine = NULL;
    list_remove(&famine->lanes, &lane->in_watch);
    if (famine->lanes.count)
        return;
    list_remove(&lanes->famines, &famine->link);
    atom_release(famine->shortage.resource);
    free(famine);
}

/* A node is credited with all the room that it has now, and others with none that they have lost.
 * So a count that seems to be enough is made afresh. */
static bool persists(const struct engine *engine, struct famine *famine, const struct news *news)
{
    struct shortage *shortage = &famine->shortage;

    VECTOR_EACH (node, &news->nodes)
        shortage->most += shortage_count_on(engine, shortage, *node, famine->least_need);
    if (news->many_nodes || shortage->most >= famine->least_need)
        shortage->most = shortage_count(engine, shortage, famine->least_need);
    return shortage->most < famine->least_need;
}

void famines_note_room(struct engine *engine, const struct news *news)
{
    struct lanes *lanes = &engine->lanes;
    VECTOR(struct lane *) released = {0};

    LIST_EACH (famine, &lanes->famines, struct famine, link) {
        if (persists(engine, famine, news))
            continue;
        LIST_EACH (lane, &famine->lanes, struct lane, in_watch) {
            vector_push(&released, lane);
            famine_leave(lanes, lane);
        }
    }
    VECTOR_EACH (lane, &released) {
        struct outlook outlook = outlook_for_placing(engine, lane_first(*lane));

        if (!join_existing(engine, *lane, &outlook))
            lane_contend(lanes, *lane);
    }
    vector_free(&released);
}

bool famines_audit(const struct engine *engine, struct error *error)
{
    if (!news_is_empty(&engine->news))
        return true;
    LIST_EACH (famine, &engine->lanes.famines, struct famine, link) {
        const struct shortage *shortage = &famine->shortage;

        if (shortage->most >= famine->least_need ||
            shortage_count(engine, shortage, famine->least_need) > shortage->most)
            return error_set(error, "gangs sleep for want of %s that has come free",
                             shortage->resource);
    }
    return true;
}
