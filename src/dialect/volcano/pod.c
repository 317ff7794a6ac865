/* Volcano's keys on a pod, other than those that make it a member of a PodGroup. */
#include "codec/time.h"
#include "dialect/kubernetes/decoder.h"
#include "dialect/pod_readers.h"

#define QUEUE_KEY "scheduling.volcano.sh/queue-name"
#define PREEMPTABLE_KEY "volcano.sh/preemptable"
#define COOLDOWN_KEY "volcano.sh/cooldown-time"

static void read_preemptable(const struct pod_reading *reading)
{
    const char *text = pod_annotation_or_label(reading, PREEMPTABLE_KEY);

    if (!text)
        return;
    if (string_listed(text, NAMES("true", "True", "TRUE", "t", "T", "1"))) {
        if (reading->pod->consent == CONSENT_UNSAID)
            reading->pod->consent = CONSENT_GIVEN;
        return;
    }
    reading->pod->consent = CONSENT_REFUSED;
    if (!string_listed(text, NAMES("false", "False", "FALSE", "f", "F", "0")))
        pod_refuse(reading, PREEMPTABLE_KEY ": \"%.80s\" must be \"true\" or \"false\"", text);
}

static void read_cooldown(const struct pod_reading *reading)
{
    const char *label = pod_label(reading, COOLDOWN_KEY);
    const char *text = label ? label : pod_annotation_or_label(reading, COOLDOWN_KEY);
    millis cooldown = 0;

    if (text && (!duration_parse(text, &cooldown) || cooldown < 0))
        pod_refuse(reading, COOLDOWN_KEY ": \"%.80s\" must be a duration such as 600s", text);
    else
        reading->pod->protected_for = MAX(reading->pod->protected_for, cooldown);
}

void volcano_read_pod(const struct pod_reading *reading)
{
    struct pod *pod = reading->pod;
    const char *queue = pod_annotation(reading, QUEUE_KEY);

    if (!pod->queue && queue && *queue)
        pod->queue = arena_atom(&pod->object.arena, queue);
    read_preemptable(reading);
    read_cooldown(reading);
}
