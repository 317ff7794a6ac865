/* quota.h - whether a job may have more, under its queues' maximums and its user's limits. */
#pragma once

#include "engine/state.h"

/* The first cap in the way. It borrows its quota, which lasts while the job stays in its queue. */
struct overdraft {
    struct quota *quota; /* NULL if there is none */
    atom resource;       /* NULL for the cap on running jobs */
    int64_t used;
    int64_t held; /* or promised */
    int64_t maximum;
    int64_t asked;
    bool of_cluster; /* the cap is the cluster less other queues' guarantees, so more nodes help */
};

/* Charges the job to its queue, that queue's ancestors, and the limits that apply to it. */
void quotas_join(struct job *job);
/* Takes the job out of the last that it joined. */
void quota_leave(struct job *job);

/* With the holds as they are shown. */
struct overdraft quota_check(struct engine *engine, const struct job *job,
                             const struct resources *request);
/* The same for all that the unit must place at least; a gang's must have its crew. */
struct overdraft quota_check_unit(struct engine *engine, const struct unit *unit);
/* Whether only pods that are leaving make the job count as running, past a cap on such jobs. */
bool job_would_lose_its_place(const struct job *job);
void overdraft_describe(const struct policy *policy, const struct overdraft *overdraft,
                        struct diagnosis *out);

/* Makes *awaited one to await in place of both. Either may have no quota. */
void overdraft_join(struct engine *engine, struct overdraft *awaited,
                    const struct overdraft *other);
/* Has a sleeping lane woken when the cap may have room. */
void quota_await(struct lane *lane, const struct overdraft *overdraft);
/* Wakes those lanes, since the job has given something up. */
void quotas_note_release(struct engine *engine, const struct job *job);

/* What all nodes together offer. */
wide_amount cluster_total(struct engine *engine, atom resource);
