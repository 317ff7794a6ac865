/* Pods come one at a time and never leave. The clock stands still, so no timer plays a part. */
#include "offline/replay/stage.h"

static void place_what_fits(struct stage *stage)
{
    for (bool more = true; more;) {
        more = stage_step(stage);
        VECTOR_EACH (actor, &stage->started)
            (*actor)->fate->done = true;
    }
}

/* The members of a gang wait until enough have come, and are then judged together. */
static void gather_dropped(const struct stage *stage, struct actor *newest, struct actors *dropped)
{
    const struct trace_gang *gang = newest->fate->pod->gang;
    const struct troupe *troupe = stage_troupe_of(stage, newest);

    dropped->count = 0;
    if (troupe && troupe->present < gang->minimum && troupe->arrived < gang->members)
        return;
    for (struct actor *actor = newest; actor; actor = actor->next_in_gang) {
        if (actor->state == ACTOR_WAITING)
            vector_push(dropped, actor);
    }
}

void play_fill(struct stage *stage, bool skips_causes)
{
    struct actors dropped = {0};
    int64_t demand = 0;

    for (size_t i = 0; i < stage->replay->fates.count; i++) {
        struct actor *newest = &stage->actors[i];

        stage_arrive(stage, newest);
        place_what_fits(stage);
        gather_dropped(stage, newest, &dropped);
        if (!skips_causes) {
            VECTOR_EACH (actor, &dropped)
                stage_note_cause(stage, *actor);
        }
        VECTOR_EACH (actor, &dropped)
            stage_remove(stage, *actor);
        demand += newest->fate->pod->request.gpu;
        stage_record_level(stage, demand);
        stage_report_progress(stage, i + 1);
    }
    vector_free(&dropped);
}
