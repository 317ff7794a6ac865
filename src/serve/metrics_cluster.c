/* metrics_cluster.c - the gauges of nodes, pods and queues. No label names a job, a pod or a node,
 * since whatever scrapes berth would keep a series for each. */
#include "serve/metrics.h"
#include "serve/prometheus.h"

/* The queue is NULL for the cluster. */
static void write_amounts(struct text *out, const char *name, const char *queue,
                          const struct resources *resources)
{
    VECTOR_EACH (amount, resources) {
        double scale = amount->name == RESOURCE_CPU ? 1000 : 1;

        metric_sample(out, name,
                      METRIC_LABELS({"resource", amount->name}, {queue ? "queue" : NULL, queue}),
                      (double)amount->value / scale);
    }
}

static void write_nodes(const struct cluster_view *cluster, struct text *out)
{
    const char *name = "berth_nodes";

    metric_begin(out, name, METRIC_GAUGE, "Nodes.");
    metric_sample(out, name, METRIC_LABELS({"state", "schedulable"}),
                  (double)(cluster->nodes - cluster->unschedulable_nodes));
    metric_sample(out, name, METRIC_LABELS({"state", "cordoned"}),
                  (double)cluster->unschedulable_nodes);
    name = "berth_cluster_allocatable_resources";
    metric_begin(out, name, METRIC_GAUGE, "What the nodes offer, in cores, bytes or units.");
    write_amounts(out, name, NULL, &cluster->capacity);
    name = "berth_cluster_used_resources";
    metric_begin(out, name, METRIC_GAUGE, "What all schedulers' pods request on the nodes.");
    write_amounts(out, name, NULL, &cluster->used);
    metric_gauge(out, "berth_holds", "Reservations, and other room kept for pods yet to come.",
                 (double)cluster->holds);
}

static void write_pods(const struct cluster_view *cluster, millis now, struct text *out)
{
    const char *name = "berth_pods";
    millis oldest_wait = cluster->oldest_waiting ? MAX(now - cluster->oldest_waiting, 0) : 0;

    metric_begin(out, name, METRIC_GAUGE, "Pods that wait or have room; foreign ones are others'.");
    metric_sample(out, name, METRIC_LABELS({"state", "waiting"}), (double)cluster->waiting_pods);
    metric_sample(out, name, METRIC_LABELS({"state", "bound"}), (double)cluster->bound_pods);
    metric_sample(out, name, METRIC_LABELS({"state", "foreign"}), (double)cluster->foreign_pods);
    name = "berth_waiting_pods";
    metric_begin(out, name, METRIC_GAUGE, "Waiting pods, by the reason last found.");
    metric_sample(out, name, METRIC_LABELS({"reason", "Untried"}), (double)cluster->untried_pods);
    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        metric_sample(out, name, METRIC_LABELS({"reason", reason_name(reason)}),
                      (double)cluster->waiting_by_reason[reason]);
    metric_gauge(out, "berth_oldest_wait_seconds",
                 "The longest wait of a pod that still waits and has no scheduling gate.",
                 (double)oldest_wait / SECONDS(1));
    metric_gauge(out, "berth_jobs", "Jobs, whether they wait or run.", (double)cluster->jobs);
}

static void write_queue_resources(const struct queue_views *queues, struct text *out)
{
    static const struct {
        const char *name;
        const char *help;
    } metrics[] = {
        {"berth_queue_used_resources", "What a queue's pods with room request."},
        {"berth_queue_pending_resources", "What its waiting pods request."},
        {"berth_queue_guaranteed_resources", "Its guarantee, where it has one."},
        {"berth_queue_deserved_resources", "Its deserved amount, where it has one."},
        {"berth_queue_maximum_resources", "Its maximum, where it has one."},
    };

    for (size_t i = 0; i < ARRAY_LEN(metrics); i++) {
        metric_begin(out, metrics[i].name, METRIC_GAUGE, metrics[i].help);
        VECTOR_EACH (queue, queues) {
            const struct queue_settings *settings = queue->settings;
            const struct resources *values[] = {&queue->used, &queue->pending,
                                                &settings->guaranteed, &settings->deserved,
                                                &settings->maximum};

            write_amounts(out, metrics[i].name, queue->path, values[i]);
        }
    }
}

static void write_queue_counts(const struct queue_views *queues, struct text *out)
{
    static const struct {
        const char *name;
        const char *help;
    } metrics[] = {
        {"berth_queue_waiting_pods", "Pods that wait in a queue or below it."},
        {"berth_queue_running_jobs", "Jobs there that have a pod with room."},
        {"berth_queue_weight", "Its weight among its siblings."},
        {"berth_queue_leaf", "1 for a queue that takes pods, and 0 for a parent."},
    };

    for (size_t i = 0; i < ARRAY_LEN(metrics); i++) {
        metric_begin(out, metrics[i].name, METRIC_GAUGE, metrics[i].help);
        VECTOR_EACH (queue, queues) {
            double values[] = {(double)queue->waiting_pods, (double)queue->running_jobs,
                               (double)MAX(queue->settings->weight, 1), queue->is_leaf};

            metric_sample(out, metrics[i].name, METRIC_LABELS({"queue", queue->path}), values[i]);
        }
    }
}

void metrics_write_cluster(const struct engine *engine, millis now, struct text *out)
{
    struct arena arena = {0};
    struct cluster_view cluster;
    struct queue_views queues;

    engine_view_cluster(engine, &arena, &cluster);
    engine_view_queues(engine, &arena, &queues);
    write_nodes(&cluster, out);
    write_pods(&cluster, now, out);
    write_queue_resources(&queues, out);
    write_queue_counts(&queues, out);
    arena_free(&arena);
}
