/* evictor.h - makes room for a member, on a node or in a quota, with the victims that matter least.
 *
 * On one node it picks what kube-scheduler would: the least important pods until the member fits,
 * less those that then turn out not to be needed. It borrows its toll and quotes.
 */
#pragma once

#include "engine/toll.h"

struct candidates {
    struct candidate *items;
    size_t count;
    size_t capacity;
};

struct evictor {
    struct clearer clearer;
    struct toll *toll;
    struct quotes *quotes; /* NULL if none are to be used or kept */
    struct quote_sheet *sheet;
    const struct task *quoted_member; /* whose sheet that is */
    struct candidates on_node;
    struct candidates chosen;
    struct candidates first_choice;
    const struct quota *quota; /* whose pods `in_quota` lists; may be NULL */
    struct candidates in_quota;
};

void evictor_init(struct evictor *evictor, struct toll *toll, struct quotes *quotes);
void evictor_free(struct evictor *evictor);
