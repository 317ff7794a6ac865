#include "live/dry_run.h"

void dry_run_note_effect(const struct dry_run *dry_run, const struct effect *effect)
{
    struct finding finding = {.pod = effect->pod, .node = effect->node, .message = effect->message};

    switch (effect->type) {
    case EFFECT_BIND:
        finding.kind = FINDING_BIND;
        break;
    case EFFECT_WAITING:
        finding.kind = FINDING_WAIT;
        finding.reason = reason_name(effect->reason);
        break;
    case EFFECT_EVICT:
        finding.kind = FINDING_EVICT;
        break;
    case EFFECT_FAIL:
        finding.kind = FINDING_FAIL;
        break;
    default:
        return;
    }
    dry_run->report(dry_run->context, &finding);
}

void dry_run_note_event(const struct dry_run *dry_run, const struct engine *engine,
                        const struct event *event)
{
    if (event->type != EVENT_UPSERT || event->object->kind != OBJECT_POD)
        return;

    const struct pod *pod = (const struct pod *)event->object;
    struct finding finding = {.kind = FINDING_NO_NODE, .pod = pod};
    enum pod_status state = engine_pod_status(engine, pod->object.uid, &finding.node);

    if (!pod->node_name || (state != STATE_PLACED && state != STATE_WAITING))
        return;
    if (state == STATE_PLACED)
        finding.kind =
            string_equal(finding.node, pod->node_name) ? FINDING_SAME_NODE : FINDING_OTHER_NODE;
    else if (!engine_has_told(engine, pod->object.uid))
        return; /* the other was the quicker */
    dry_run->report(dry_run->context, &finding);
}
