#include "offline/replay/replay.h"

#include "offline/replay/theatre.h"

struct replay *replay_run(const struct replay_request *request, struct error *error)
{
    struct replay *replay = xcalloc(1, sizeof(*replay));
    struct theatre theatre;

    replay->trace = request->trace;
    replay->fill = request->fill;
    arena_slice(&replay->arena, &replay->fates, request->trace->pods.count);
    for (size_t i = 0; i < replay->fates.count; i++)
        replay->fates.items[i].pod = &request->trace->pods.items[i];
    if (request->fill) {
        request->policy->preemption.enabled = false;
        request->policy->reservation.enabled = false;
    }
    if (!theatre_open(&theatre, replay, request, error)) {
        replay_free(replay);
        replay = NULL;
    } else if (request->fill) {
        play_fill(&theatre, request->skips_causes);
    } else {
        play_timed(&theatre);
    }
    theatre_close(&theatre);
    return replay;
}

void replay_free(struct replay *replay)
{
    if (!replay)
        return;
    vector_free(&replay->starts);
    vector_free(&replay->levels);
    arena_free(&replay->arena);
    free(replay);
}
