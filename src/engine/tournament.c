#include "engine/tournament.h"

#include <math.h>

#include "base/alloc.h"

void tournament_reset(struct tournament *tournament, size_t count)
{
    size_t leaves = 2;

    while (leaves < count)
        leaves *= 2;
    if (leaves != tournament->leaves) {
        tournament->leaves = leaves;
        tournament->scores = xrealloc(tournament->scores, leaves, sizeof(double));
        tournament->winners = xrealloc(tournament->winners, leaves, sizeof(int));
    }
    for (size_t leaf = 0; leaf < leaves; leaf++)
        tournament->scores[leaf] = -INFINITY;
}

static int play(const double *scores, int left, int right)
{
    return scores[right] > scores[left] ? right : left;
}

void tournament_build(struct tournament *tournament)
{
    int *winners = tournament->winners;
    size_t pairs = tournament->leaves / 2;

    for (size_t pair = 0; pair < pairs; pair++)
        winners[pairs + pair] = play(tournament->scores, 2 * (int)pair, 2 * (int)pair + 1);
    for (size_t match = pairs - 1; match > 0; match--)
        winners[match] = play(tournament->scores, winners[2 * match], winners[2 * match + 1]);
}

void tournament_set(struct tournament *tournament, int leaf, double score)
{
    int *winners = tournament->winners;
    size_t match = (tournament->leaves + (size_t)leaf) / 2;

    tournament->scores[leaf] = score;
    winners[match] = play(tournament->scores, leaf & ~1, leaf | 1);
    for (match /= 2; match > 0; match /= 2)
        winners[match] = play(tournament->scores, winners[2 * match], winners[2 * match + 1]);
}

int tournament_winner(const struct tournament *tournament)
{
    int winner = tournament->winners[1];

    return tournament->scores[winner] == -INFINITY ? -1 : winner;
}

void tournament_free(struct tournament *tournament)
{
    free(tournament->scores);
    free(tournament->winners);
    *tournament = (struct tournament){0};
}
