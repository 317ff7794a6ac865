/* job.h - a Volcano Job, as what its controller makes of it, for drivers that have no controllers.
 */
#pragma once

#include "dialect/kubernetes/workload.h"

#define VOLCANO_JOB_GROUP "batch.volcano.sh"

struct volcano_job {
    struct arena arena;
    const struct value *pod_group;   /* a manifest, in the arena */
    VECTOR(struct workload *) tasks; /* owned; a caller that takes one leaves NULL */
};

bool is_volcano_job(const struct value *object);
/* Fills in a zeroed job, which must be freed even after a failure. */
bool volcano_job_decode(struct volcano_job *job, const struct value *object,
                        struct priority_classes *classes, struct error *error);
void volcano_job_free(struct volcano_job *job);
