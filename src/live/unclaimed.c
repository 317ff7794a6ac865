/* unclaimed.c - takes back the devices of a pod that ended before the vGPU plugin took them up, as
 * when its kubelet turned it away. The plugin heeds no phase, and would give them to a later pod.
 */
#include "dialect/volcano/vgpu.h"
#include "live/outlet.h"

static void build(struct write *write, struct write_request *request)
{
    const struct pod_write *withdrawal = (struct pod_write *)write;

    request->method = WRITE_MERGE_PATCH;
    pod_write_path(withdrawal, "/status", &request->path);
    vgpu_write_withdrawal(&request->body, withdrawal->facts.pod.uid);
}

void unclaimed_submit(struct outlet *outlet, const struct pod *pod)
{
    static const struct write_type type = {LANE_BIND, "take back an ended pod's GPUs", build,
                                           judge_guarded_write};
    struct pod_facts facts = pod_facts_of(pod, "");
    struct pod_write *withdrawal = pod_write_create(outlet, &type, sizeof(*withdrawal), &facts);

    writer_submit(outlet->writer, &withdrawal->write);
}
