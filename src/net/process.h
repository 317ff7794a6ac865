/* process.h - runs a program and collects its output, without blocking the loop.
 * The program gets no input and shares berth's standard error. */
#pragma once

#include "base/error.h"
#include "net/loop.h"

struct process;

struct process_request {
    const char *const *arguments;   /* ended by NULL; the first is looked for on PATH */
    const char *const *environment; /* "NAME=value", ended by NULL, over berth's own */
    millis timeout;
    /* Called once, unless it is cancelled; the process is over by then. The failure is NULL if it
     * exited with status 0. */
    void (*on_done)(void *context, const char *output, const char *failure);
    void *context;
};

struct process *process_start(struct loop *loop, const struct process_request *request,
                              struct error *error);
/* Kills it. Accepts NULL. */
void process_cancel(struct process *process);
