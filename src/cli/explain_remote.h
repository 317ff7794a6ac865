/* explain_remote.h - `berth explain --server`: asks a running berth, and prints its answer. */
#pragma once

#include <stdbool.h>

/* All borrowed. */
struct remote_question {
    const char *server;
    const char *token_file;     /* may be NULL; then $BERTH_TOKEN is used, if it is set */
    const char *authority_file; /* may be NULL */
    const char *id;             /* "NAMESPACE/NAME" */
    bool json;
    bool all;
};

/* Returns the exit status. */
int explain_remotely(const struct remote_question *question);
