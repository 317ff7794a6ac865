/* incident.c - records an incident as one Event on its pod and another on its node. They are
 * separate writes, so one that fails doesn't stop the other. */
#include "live/outlet.h"

static const struct notice_type notice_types[] = {
    [INCIDENT_RESERVED] = {"Normal", "Reserved", "Reserving"},
    [INCIDENT_UNRESERVED] = {"Normal", "Unreserved", "Unreserving"},
    [INCIDENT_PLACED_ON_RESERVED] = {"Normal", "PlacedOnReservedNode", "Scheduling"},
    [INCIDENT_SIZE_MISMATCH] = {"Warning", "MemberSizeMismatch", "Scheduling"},
};

static void submit_for_node(struct outlet *outlet, const struct incident *incident)
{
    struct text note = {0};

    text_format(&note, "Pod %s/%s", incident->namespace, incident->pod_name);
    if (incident->application)
        text_format(&note, " of %s", incident->application);
    text_format(&note, ": %s", incident->message);

    struct pod_facts facts = {
        .pod = {"", incident->node, incident->node_uid ? incident->node_uid : ""},
        .scheduler = incident->scheduler_name,
        .detail = text_string(&note),
    };

    notice_submit(outlet, &notice_types[incident->kind], &facts);
    text_free(&note);
}

void incident_submit(struct outlet *outlet, const struct incident *incident)
{
    struct pod_facts facts = {
        .pod = {incident->namespace, incident->pod_name, incident->pod_uid},
        .scheduler = incident->scheduler_name,
        .detail = incident->message,
    };

    notice_submit(outlet, &notice_types[incident->kind], &facts);
    if (incident->node)
        submit_for_node(outlet, incident);
}
