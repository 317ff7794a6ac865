/* trace.h - a cluster's nodes and its pods' history, as read from two CSV files.
 * A zeroed trace is empty. It owns all that it points to, and no replay changes it. */
#pragma once

#include "base/error.h"
#include "model/device.h"

/* The model's units: millicores, bytes, and thousandths of a GPU. */
struct load {
    int64_t cpu;
    int64_t memory;
    int64_t gpu;
};

struct trace_node {
    atom name;
    atom model; /* may be NULL */
    struct load capacity;
    uint32_t line;
};

struct trace_gang {
    atom name;
    size_t index; /* in the trace's gangs */
    int32_t members;
    int32_t minimum;
    uint32_t minimum_line; /* the row that gave the minimum; 0 if it is all the members */
    int64_t gpu;           /* its members', together */
};

struct trace_pod {
    const char *name;
    atom queue; /* may be NULL */
    struct load request;
    int32_t gpu_count;   /* request.gpu is shared evenly among this many devices */
    struct atoms models; /* empty for any */
    int32_t priority;
    struct trace_gang *gang; /* may be NULL */
    /* These two are set only in a timed trace. The first arrival is at 0. */
    millis arrival;
    millis run_time;
};

struct trace {
    struct arena arena;
    VECTOR(struct trace_node) nodes;
    VECTOR(struct trace_pod) pods; /* in the file's order */
    VECTOR(struct trace_gang *) gangs;
    VECTOR(const char *) notes; /* what was assumed, as sentences for the user */
};

/* Reads `bytes` if they are set, and then the path only names them in errors. */
struct trace_file {
    const char *path;
    const char *bytes;
    size_t length;
};

/* Nodes come first. After a failure, the trace is fit only to be freed. */
bool trace_read_nodes(struct trace *trace, struct trace_file file, struct error *error);
/* Unless it is `timed`, the columns of times are not looked at. */
bool trace_read_pods(struct trace *trace, struct trace_file file, bool timed, struct error *error);
void trace_free(struct trace *trace);

/* Keeps this share, rounded up, of the nodes of each model and number of GPUs. */
void trace_keep_nodes(struct trace *trace, int64_t percent);
/* Divides the time between arrivals, and leaves run times as they are. */
void trace_compress_arrivals(struct trace *trace, int64_t factor);

struct load trace_capacity(const struct trace *trace);
/* The pod's queue, so that a policy with a queue for each namespace has the trace's queues. */
const char *trace_pod_namespace(const struct trace_pod *pod);

static inline void load_add(struct load *sum, const struct load *load, int64_t sign)
{
    sum->cpu = saturating_add(sum->cpu, sign * load->cpu);
    sum->memory = saturating_add(sum->memory, sign * load->memory);
    sum->gpu = saturating_add(sum->gpu, sign * load->gpu);
}
