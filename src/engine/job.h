/* job.h - the pods that go to one queue together, and are one party to fairness within it.
 *
 * A job is an application, a gang, or the pods of one owner; a namespace's bare pods are one job
 * for each queue and user. An application's first pod fixes its queue and user. Every pod of
 * berth's is in a job. A job lives while it has a task or a gang, and an application a little
 * longer.
 */
#pragma once

#include "base/roll.h"
#include "engine/queue_tree.h"
#include "model/reason.h"

struct gang;
struct task;

struct job {
    struct job_key {
        atom namespace;
        atom application;
        const struct gang *gang;
        /* With neither of those: */
        atom owner;
        atom named_queue;
        atom submitter;
    } key;
    bool retired; /* its queue is draining, so it is out of the table and gets no new pods */
    struct link link;
    struct list tasks;
    size_t gangs;
    struct timer linger;

    struct arena arena; /* holds its atoms */
    atom name;          /* may be NULL */
    atom named_queue;
    struct submitter submitter;
    bool described; /* a pod has given it the two above */
    millis created;
    uint64_t sequence;
    bool told_added; /* see happenings.h */
    bool told_started;

    struct queue *queue; /* the root, if none takes it */
    bool rejected;
    enum reason reason; /* if it is rejected or its queue is closed */
    char *refusal;
    struct payer payer;
    bool limited;           /* some quota of its has a cap */
    bool sets_itself_apart; /* its pods may wait for a cause, or in an order, of their job's own */
    struct stakes stakes;

    /* For views: see backlog.h. */
    uint64_t number;  /* in the roll of jobs */
    struct roll roll; /* its tasks */
    struct backlog backlog;
    struct backlog *queue_backlog; /* NULL if it is rejected */
    struct waitlist waiting;
};

struct jobs {
    struct map by_key;
    struct list all;
    struct roll roll;
};

/* Puts the task, which must hold no room, in its pod's job, or in none if it is foreign. */
void job_enrol(struct engine *engine, struct task *task);
/* The task must hold no room. It stops waiting. */
void job_withdraw(struct engine *engine, struct task *task);
/* Gives the gang a job if it has none, and moves that to the queue that its rules name. */
void job_follow_gang(struct engine *engine, struct gang *gang);
void job_release_gang(struct engine *engine, struct gang *gang);
/* Once every task and gang is gone. */
void jobs_free(struct engine *engine);

/* These two are for a rebuild of the queue tree, with no unit waiting. A retired job that finds a
 * queue again may be merged into another, and freed. */
void job_leave_quotas(struct job *job);
void job_find_queue(struct engine *engine, struct job *job);

/* Whether its pods must wait for the cause in `refusal`. */
bool job_is_refused(const struct job *job);

/* NEVER if there is no limit. The gang may be NULL. */
millis wait_limit_ends(const struct engine *engine, millis created, const struct gang *gang);

/* An application or a gang, as opposed to pods that merely have something in common. */
static inline bool job_is_declared(const struct job *job)
{
    return job->key.application || job->key.gang;
}

/* A later job's namespace may give a quota to a queue that a rule made. */
static inline bool job_is_limited(const struct job *job)
{
    const struct queue_settings *settings = &job->queue->settings;

    return job->limited || settings->maximum.count || settings->max_jobs;
}
