/* Pods come one at a time and never leave. The clock stands still, so no timer plays a part. */
#include "offline/replay/theatre.h"

static void place_what_fits(struct theatre *theatre)
{
    for (bool more = true; more;) {
        more = theatre_step(theatre);
        VECTOR_EACH (actor, &theatre->started)
            (*actor)->fate->done = true;
    }
}

/* The members of a gang wait until enough have come, and are then judged together. */
static void gather_dropped(const struct theatre *theatre, struct actor *newest,
                           struct actors *dropped)
{
    const struct trace_gang *gang = newest->fate->pod->gang;
    const struct troupe *troupe = theatre_troupe_of(theatre, newest);

    dropped->count = 0;
    if (troupe && troupe->present < gang->minimum && troupe->arrived < gang->members)
        return;
    for (struct actor *actor = newest; actor; actor = actor->next_in_gang) {
        if (actor->state == ACTOR_WAITING)
            vector_push(dropped, actor);
    }
}

void play_fill(struct theatre *theatre, bool skips_causes)
{
    struct actors dropped = {0};
    int64_t demand = 0;

    for (size_t i = 0; i < theatre->replay->fates.count; i++) {
        struct actor *newest = &theatre->actors[i];

        theatre_arrive(theatre, newest);
        place_what_fits(theatre);
        gather_dropped(theatre, newest, &dropped);
        if (!skips_causes) {
            VECTOR_EACH (actor, &dropped)
                theatre_note_cause(theatre, *actor);
        }
        VECTOR_EACH (actor, &dropped)
            theatre_remove(theatre, *actor);
        demand += newest->fate->pod->request.gpu;
        theatre_record_level(theatre, demand);
        theatre_report_progress(theatre, i + 1);
    }
    vector_free(&dropped);
}
