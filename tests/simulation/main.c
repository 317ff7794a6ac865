/* simulate - plays seeded histories against the engine. docs/testing.md describes it. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "history.h"

#define USAGE "usage: simulate [--first-seed N] [--histories N] | --replay SEED\n"

enum {
    /* One history in so many is played twice, to show that it comes out the same. */
    REPEAT_EVERY = 64,
    /* So many must exercise everything that is counted. */
    REPRESENTATIVE = 1000,
    HANG_CPU_SECONDS = 30,
};

static const char *const feat_names[FEATS] = {
    [FEAT_STEP] = "steps",
    [FEAT_BIND] = "binds",
    [FEAT_GANG_START] = "gang starts",
    [FEAT_PREEMPTION] = "evictions by priority",
    [FEAT_RECLAIM] = "evictions to reclaim",
    [FEAT_RELEASE] = "released members",
    [FEAT_TIMEOUT] = "timed-out members",
    [FEAT_RESERVATION] = "reserved seats",
    [FEAT_FAILED_WRITE] = "refused writes",
    [FEAT_AMBIGUOUS_WRITE] = "ambiguous writes",
    [FEAT_RELIST] = "relists",
    [FEAT_RESTART] = "restarts",
    [FEAT_TAKEOVER] = "takeovers",
    [FEAT_NODE_LOSS] = "lost nodes",
    [FEAT_RELOAD] = "reloads",
    [FEAT_JUDGED_WAIT] = "waits judged by the oracle",
};

/* Failing */

/* Written before each history, since a signal handler can't format. */
static char last_words[1024];

static void die(int signal_number)
{
    static const char hang[] = "the history hangs\n";

    if (signal_number == SIGVTALRM && write(STDERR_FILENO, hang, sizeof(hang) - 1) < 0)
        _exit(1);
    _exit(write(STDERR_FILENO, last_words, strlen(last_words)) < 0 ? 2 : 1);
}

/* The sanitizers call these, and then end through `die` like any other failure. */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
    return "abort_on_error=1";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1:print_stacktrace=1";
}

static void catch_failures(void)
{
    static const int signals[] = {SIGABRT, SIGVTALRM, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

    for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
        struct sigaction action;

        /* A sanitizer's own handler has more to say. */
        sigaction(signals[i], NULL, &action);
        if (action.sa_handler == SIG_DFL)
            sigaction(signals[i], &(struct sigaction){.sa_handler = die}, NULL);
    }
}

/* Playing */

static struct outcome play(const char *program, uint64_t seed, bool traced)
{
    snprintf(last_words, sizeof(last_words),
             "seed %" PRIu64 " failed. To replay it with a trace:\n  %s --replay %" PRIu64 "\n",
             seed, program, seed);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = HANG_CPU_SECONDS}, NULL);

    struct outcome outcome = history_play(seed, traced);

    if (seed % REPEAT_EVERY == 0 && history_play(seed, false).digest != outcome.digest) {
        fputs("a second playing made other decisions\n", stderr);
        abort();
    }
    return outcome;
}

static int play_many(const char *program, uint64_t first_seed, uint64_t count)
{
    uint64_t totals[FEATS] = {0};
    bool lacking = false;

    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        struct outcome outcome = play(program, seed, false);

        for (size_t feat = 0; feat < FEATS; feat++)
            totals[feat] += outcome.feats[feat];
    }
    printf("%" PRIu64 " histories from seed %" PRIu64 " are clean, in %.1f s of CPU time:\n", count,
           first_seed, (double)clock() / CLOCKS_PER_SEC);
    for (size_t feat = 0; feat < FEATS; feat++) {
        printf("%12" PRIu64 " %s\n", totals[feat], feat_names[feat]);
        lacking |= !totals[feat] && count >= REPRESENTATIVE;
    }
    if (lacking)
        fputs("something was never exercised\n", stderr);
    return lacking;
}

int main(int count, char **arguments)
{
    int64_t first_seed = 1;
    int64_t histories = REPRESENTATIVE;
    int64_t replayed = NONE;

    for (int i = 1; i < count; i += 2) {
        int64_t *value = string_equal(arguments[i], "--first-seed")  ? &first_seed
                         : string_equal(arguments[i], "--histories") ? &histories
                         : string_equal(arguments[i], "--replay")    ? &replayed
                                                                     : NULL;

        if (!value || i + 1 == count || !parse_whole_number(arguments[i + 1], value) ||
            *value < 0) {
            fputs(USAGE, stderr);
            return 2;
        }
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    catch_failures();
    if (replayed == NONE)
        return play_many(arguments[0], (uint64_t)first_seed, (uint64_t)histories);
    play(arguments[0], (uint64_t)replayed, true);
    puts("the history is clean");
    return 0;
}
