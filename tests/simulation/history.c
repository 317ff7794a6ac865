#include "history.h"

#include "checks.h"
#include "generator.h"
#include "mishaps.h"
#include "trace.h"

/* Longer than a gang's time-out on top of the longest hold or back-off. */
#define QUIET_PERIOD SECONDS(100)

enum {
    /* Far more than any history needs that is not going in circles. */
    MOST_STEPS = 5000,
    MOST_PODS = 400,
};

void history_plan(struct history *history, millis delay, chore_function *run, int subject)
{
    struct chore chore = {history->now + delay, run, subject};
    size_t position = history->chores.count;

    /* The next to run is kept last. */
    vector_push(&history->chores, chore);
    for (; position && history->chores.items[position - 1].due <= chore.due; position--)
        history->chores.items[position] = history->chores.items[position - 1];
    history->chores.items[position] = chore;
}

static millis next_chore(const struct history *history)
{
    return history->chores.count ? history->chores.items[history->chores.count - 1].due : NEVER;
}

/* When anything but a step is next due. */
static millis next_happening(const struct history *history)
{
    millis dues[] = {
        next_chore(history),
        writes_next_due(&history->writes),
        watches_next_due(history, history->leader),
        history->standby ? watches_next_due(history, history->standby) : NEVER,
    };
    millis due = NEVER;

    for (size_t i = 0; i < ARRAY_LEN(dues); i++)
        due = MIN(due, dues[i]);
    return due;
}

static void play_moment(struct history *history, millis moment)
{
    history->now = MAX(history->now, moment);
    while (next_chore(history) <= history->now) {
        struct chore chore = vector_pop(&history->chores);

        chore.run(history, chore.subject);
    }
    writes_advance(history);
    watches_deliver(history, history->leader);
    if (history->standby)
        watches_deliver(history, history->standby);
    if (history->leader->step_due <= history->now)
        instance_step(history, history->leader);
    if (history->outcome.feats[FEAT_STEP] > MOST_STEPS ||
        history->server.objects.of[POD_RECORD].count > MOST_PODS)
        history_fail(history, "the cluster never comes to rest");
}

static void play_until(struct history *history, millis end)
{
    for (;;) {
        millis happening = next_happening(history);
        millis moment = MIN(happening, history->leader->step_due);

        if (moment > end)
            break;
        play_moment(history, moment);
    }
    history->now = MAX(history->now, end);
}

/* Until nothing has changed for a while, and nothing is on its way. */
static void play_until_quiet(struct history *history)
{
    history->calm = true;
    history->last_change = history->now;
    for (;;) {
        play_until(history, history->last_change + QUIET_PERIOD);

        millis happening = next_happening(history);

        if (history->now < history->last_change + QUIET_PERIOD)
            continue;
        if (happening != NEVER)
            play_until(history, happening);
        else if (history->leader->has_news)
            play_until(history, history->leader->step_due);
        else
            break;
    }
    history->calm = false;
    trace(history, "all is quiet");
}

static void play_act(struct history *history, int mishaps)
{
    for (int i = 0; i < mishaps; i++) {
        bool lull = chance(history, 10);

        play_until(history, history->now + roll_delay(history, SECONDS(lull ? 60 : 4)));
        cause_a_mishap(history);
    }
    play_until_quiet(history);
    check_at_rest(history);
}

static void clear_away(struct history *history)
{
    instance_destroy(history->leader);
    instance_destroy(history->standby);
    server_free(&history->server);
    templates_free(&history->templates);
    vector_free(&history->writes);
    vector_free(&history->chores);
}

struct outcome history_play(uint64_t seed, bool traced)
{
    struct history history = {seed, traced, .random = {seed}, .now = HISTORY_EPOCH};
    size_t atoms_before = atom_count();

    generate_beginning(&history);
    history.leader = instance_start(&history, true);
    if (chance(&history, 25))
        history.standby = instance_start(&history, false);
    play_act(&history, roll(&history, 4, 24));
    if (chance(&history, 30))
        play_act(&history, roll(&history, 1, 3));

    delete_everything(&history);
    play_until_quiet(&history);
    check_nothing_is_left(&history);
    clear_away(&history);
    if (atom_count() != atoms_before)
        history_fail(&history, "%zu interned strings were leaked", atom_count() - atoms_before);
    return history.outcome;
}
