#include "offline/replay/report.h"

static const int wait_percentiles[WAIT_PERCENTILES] = {50, 90, 99, 100};

static const struct {
    const char *name;
    int64_t most;
} size_classes[SIZE_CLASSES] = {
    {"no GPU", 0},
    {"under 1 GPU", WHOLE_DEVICE - 1},
    {"1 GPU", WHOLE_DEVICE},
    {"up to 4 GPUs", INT64_C(4) * WHOLE_DEVICE},
    {"up to 8 GPUs", INT64_C(8) * WHOLE_DEVICE},
    {"up to 32 GPUs", INT64_C(32) * WHOLE_DEVICE},
    {"over 32 GPUs", INT64_MAX},
};

struct fates {
    const struct pod_fate **items;
    size_t count;
    size_t capacity;
};

static size_t size_class_of(const struct trace_pod *pod)
{
    int64_t gpu = pod->gang ? pod->gang->gpu : pod->request.gpu;
    size_t size = 0;

    while (gpu > size_classes[size].most)
        size++;
    return size;
}

static const char *queue_name(const struct pod_fate *fate)
{
    return fate->queue ? fate->queue : "(none)";
}

static int compare_queues(const void *left, const void *right)
{
    const struct pod_fate *a = *(const struct pod_fate *const *)left;
    const struct pod_fate *b = *(const struct pod_fate *const *)right;

    return a->queue == b->queue ? COMPARE(a, b) : strcmp(queue_name(a), queue_name(b));
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const millis *)a, *(const millis *)b);
}

/* The index of a percentile among `count` sorted values. */
static size_t nearest_rank(size_t count, int percentile)
{
    return (count * (size_t)percentile - 1) / 100;
}

/* Both CPUs and GPUs are in thousandths. */
static double unit_seconds(int64_t thousandths, millis time)
{
    return (double)thousandths * (double)time / 1e6;
}

/* Empties the list. */
static struct cohort take_cohort(const char *name, struct fates *fates)
{
    struct cohort cohort = {.name = name, .pods = fates->count};
    VECTOR(millis) waits = {0};
    millis total = 0;

    VECTOR_EACH (item, fates) {
        const struct pod_fate *fate = *item;

        cohort.evictions += fate->evictions;
        cohort.evicted_pods += fate->evictions > 0;
        cohort.lost_gpu_seconds += unit_seconds(fate->pod->request.gpu, fate->lost);
        cohort.lost_cpu_seconds += unit_seconds(fate->pod->request.cpu, fate->lost);
        if (fate->done) {
            vector_push(&waits, fate->waited);
            total = saturating_add(total, fate->waited);
        }
    }
    cohort.done = waits.count;
    if (waits.count) {
        vector_sort(&waits, compare_times);
        cohort.mean_wait = total / (millis)waits.count;
        for (size_t i = 0; i < WAIT_PERCENTILES; i++)
            cohort.waits[i] = waits.items[nearest_rank(waits.count, wait_percentiles[i])];
    }
    vector_free(&waits);
    fates->count = 0;
    return cohort;
}

static void make_cohorts(struct report *report)
{
    struct fates all = {0};
    struct fates some = {0};

    VECTOR_EACH (fate, &report->replay->fates)
        vector_push(&all, fate);
    for (size_t size = 0; size < SIZE_CLASSES; size++) {
        VECTOR_EACH (fate, &all) {
            if (size_class_of((*fate)->pod) == size)
                vector_push(&some, *fate);
        }
        report->by_size[size] = take_cohort(size_classes[size].name, &some);
    }
    vector_sort(&all, compare_queues);
    for (size_t i = 0; i < all.count; i++) {
        vector_push(&some, all.items[i]);
        if (i + 1 == all.count || all.items[i + 1]->queue != all.items[i]->queue)
            vector_push(&report->by_queue, take_cohort(queue_name(all.items[i]), &some));
    }
    report->all = take_cohort("all pods", &all);
    vector_free(&all);
    vector_free(&some);
}

static void count_cause(struct report *report, const struct pod_fate *fate)
{
    VECTOR_EACH (cause, &report->causes) {
        if (string_equal(cause->first->reason, fate->reason)) {
            cause->pods++;
            return;
        }
    }
    vector_push(&report->causes, (struct cause){fate, 1});
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* A few stragglers may wait many times as long as all the rest. */
static millis find_busy_end(const struct replay *replay)
{
    VECTOR(millis) starts = {0};
    millis end = 0;

    VECTOR_EACH (fate, &replay->fates) {
        end = MAX(end, fate->pod->arrival);
        if (fate->node)
            vector_push(&starts, fate->start);
    }
    vector_sort(&starts, compare_times);
    if (starts.count)
        end = MAX(end, starts.items[nearest_rank(starts.count, 99)]);
    vector_free(&starts);
    return end;
}

struct report report_make(const char *name, struct replay *replay)
{
    struct report report = {
        .name = name,
        .replay = replay,
        .busy_end = find_busy_end(replay),
        .capacity = trace_capacity(replay->trace),
        .last = replay->levels.items[replay->levels.count - 1],
    };
    struct load peak = {0};
    double useful = 0;

    make_cohorts(&report);
    VECTOR_EACH (fate, &replay->fates) {
        if (fate->done)
            useful += unit_seconds(fate->pod->request.gpu, fate->pod->run_time);
        else if (fate->reason)
            count_cause(&report, fate);
    }
    VECTOR_EACH (level, &replay->levels) {
        peak.gpu = MAX(peak.gpu, level->allocated.gpu);
        peak.cpu = MAX(peak.cpu, level->allocated.cpu);
        peak.memory = MAX(peak.memory, level->allocated.memory);
    }
    report.peak = report_shares(&report, &peak);
    report.lost_percent =
        percent(report.all.lost_gpu_seconds, report.all.lost_gpu_seconds + useful);
    return report;
}

void report_free(struct report *report)
{
    vector_free(&report->by_queue);
    vector_free(&report->causes);
    replay_free(report->replay);
}

struct shares report_shares(const struct report *report, const struct load *load)
{
    return (struct shares){
        .gpu = percent((double)load->gpu, (double)report->capacity.gpu),
        .cpu = percent((double)load->cpu, (double)report->capacity.cpu),
        .memory = percent((double)load->memory, (double)report->capacity.memory),
    };
}

const struct level *report_level_at(const struct report *report, int64_t at)
{
    const struct level *levels = report->replay->levels.items;
    size_t low = 0;
    size_t high = report->replay->levels.count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        if (levels[middle].at <= at)
            low = middle;
        else
            high = middle;
    }
    return &levels[low];
}

struct interval report_interval(const struct report *report, millis from, millis to)
{
    const struct level *end = report->replay->levels.items + report->replay->levels.count;
    struct interval mean = {0};

    if (from >= to)
        return mean;
    for (const struct level *level = report_level_at(report, from); level < end && level->at < to;
         level++) {
        millis until = level + 1 < end ? MIN(level[1].at, to) : to;
        double weight = (double)(until - MAX(level->at, from)) / (double)(to - from);
        struct shares shares = report_shares(report, &level->allocated);

        mean.allocated.gpu += weight * shares.gpu;
        mean.allocated.cpu += weight * shares.cpu;
        mean.allocated.memory += weight * shares.memory;
        mean.waiting += weight * (double)level->waiting;
    }
    return mean;
}

static int compare_name_to_cohort(const void *name, const void *cohort)
{
    return strcmp(name, ((const struct cohort *)cohort)->name);
}

const struct cohort *report_find_queue(const struct report *report, const char *name)
{
    return bsearch(name, report->by_queue.items, report->by_queue.count, sizeof(struct cohort),
                   compare_name_to_cohort);
}
