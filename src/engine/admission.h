/* admission.h - tells a gang's controller when it may make the pods.
 *
 * A gang that declares what it needs is admitted when that fits in its quota and the cluster beside
 * what admitted gangs were promised. A promise counts only against other admissions: it takes no
 * room and stops no pod. It lapses if no pod comes, if the gang can never be placed, and when it
 * ends.
 */
#pragma once

#include "engine/lane.h"

struct crew;
struct gang;

/* A gang's part. */
struct admission {
    bool admitted;
    bool hopeless; /* its members don't fit even on empty nodes */
    millis admitted_at;
    struct list *list; /* the applicants, the promised, or NULL */
    struct link link;
    struct timer lapse;
    struct diagnosis refusal; /* of an applicant that has been heard */
};

struct admissions {
    struct list applicants;
    struct list promised;
    bool stale;
};

/* For a gang that is being settled, once its members are tallied. */
void admission_update(struct engine *engine, struct gang *gang);
/* Starts the gang's admission afresh, or ends it. */
void admission_reset(struct engine *engine, struct gang *gang);
/* For a gang whose unit has just failed to fit. */
void admission_note_failure(struct engine *engine, struct gang *gang);
/* False if some kind of member would not fit even on empty nodes. */
bool crew_could_ever_fit(struct engine *engine, const struct crew *crew);
/* Hears the applicants if anything has changed. Gangs may need settling afterwards. */
void admissions_review(struct engine *engine);
