#include "dialect/godel/preemption.h"

#include "dialect/pod_readers.h"

#define CONSENT_KEY "godel.bytedance.com/can-be-preempted"
#define PROTECTION_KEY "godel.bytedance.com/protection-duration-from-preemption"
#define POLICY_KEY "godel.bytedance.com/preemption-policy"

enum consent godel_consent(const struct value *annotations)
{
    const struct value *value = value_get(annotations, CONSENT_KEY);

    if (!value || !value->text || !*value->text)
        return CONSENT_UNSAID;
    return string_equal(value->text, "true") ? CONSENT_GIVEN : CONSENT_REFUSED;
}

static void read_consent(const struct pod_reading *reading)
{
    struct pod *pod = reading->pod;
    enum consent consent = godel_consent(reading->annotations);
    const char *text = pod_annotation(reading, CONSENT_KEY);

    if (consent == CONSENT_REFUSED && !string_equal(text, "false"))
        pod_refuse(reading, CONSENT_KEY ": \"%.80s\" must be \"true\" or \"false\"", text);
    /* Gödel evicts no pod that lacks a class, whatever it says. */
    if (consent == CONSENT_REFUSED || (pod->priority_class && pod->consent == CONSENT_UNSAID))
        pod->consent = consent;
}

void godel_read_preemption(const struct pod_reading *reading)
{
    struct pod *pod = reading->pod;
    const char *protection = pod_annotation(reading, PROTECTION_KEY);
    const char *policy = pod_annotation(reading, POLICY_KEY);
    int64_t seconds = 0;

    read_consent(reading);
    if (protection && (!parse_whole_number(protection, &seconds) || seconds < 0))
        pod_refuse(reading, PROTECTION_KEY ": \"%.80s\" must be a whole number of seconds",
                   protection);
    else
        pod->protected_for = MAX(pod->protected_for, SECONDS(MIN(seconds, INT32_MAX)));
    if (string_equal(policy, "Never"))
        pod->never_preempts = true;
    else if (policy && *policy && !string_equal(policy, "PreemptLowerPriority"))
        pod_refuse(reading, POLICY_KEY ": \"%.80s\" must be Never or PreemptLowerPriority", policy);
}
