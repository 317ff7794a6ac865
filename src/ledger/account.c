#include "ledger/account.h"

void payer_charge(struct payer *payer, const struct resources *request, int count)
{
    bool was_running = payer->allocations > 0;

    payer->allocations += (size_t)count;
    tally_add(&payer->own.used, request, count);
    VECTOR_EACH (account, &payer->shared) {
        tally_add(&(*account)->used, request, count);
        if (was_running != (payer->allocations > 0))
            (*account)->running_jobs += (size_t)count;
    }
}

void payer_hold(struct payer *payer, const struct resources *request, int count)
{
    tally_add(&payer->own.held, request, count);
    VECTOR_EACH (account, &payer->shared)
        tally_add(&(*account)->held, request, count);
}

static void transfer(const struct payer *payer, struct account *account, int sign)
{
    tally_add_tally(&account->used, &payer->own.used, sign);
    tally_add_tally(&account->held, &payer->own.held, sign);
    if (payer->allocations)
        account->running_jobs += (size_t)sign;
}

void payer_join(struct payer *payer, struct account *account)
{
    vector_push(&payer->shared, account);
    transfer(payer, account, 1);
}

struct account *payer_leave(struct payer *payer)
{
    struct account *account = vector_pop(&payer->shared);

    transfer(payer, account, -1);
    return account;
}

void account_free(struct account *account)
{
    tally_free(&account->used);
    tally_free(&account->held);
}
