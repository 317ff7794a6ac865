/* account.h - what a queue, a user or a job uses.
 *
 * A payer is one job, and lists the accounts that its pods are charged to: its own, its queue and
 * that queue's ancestors, and any limits. It borrows them. An account's figures are the sums over
 * the payers that list it, orphans included.
 */
#pragma once

#include "ledger/tally.h"

struct account {
    struct tally used;
    struct tally held; /* by the holds that the present viewer must respect */
    size_t running_jobs;
};

struct payer {
    struct account own;
    VECTOR(struct account *) shared;
    size_t allocations;
};

/* For the cluster and the holds. The count is 1 or -1. */
void payer_charge(struct payer *payer, const struct resources *request, int count);
void payer_hold(struct payer *payer, const struct resources *request, int count);

/* Charges all that the payer has to one more account. */
void payer_join(struct payer *payer, struct account *account);
/* Takes it out of the account that it joined last, and returns that. */
struct account *payer_leave(struct payer *payer);
void account_free(struct account *account);
