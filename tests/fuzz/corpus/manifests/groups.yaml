apiVersion: v1
kind: Node
metadata: {name: a, labels: {rack: r1}}
status: {allocatable: {cpu: 4, pods: 9}}
---
apiVersion: v1
kind: Namespace
metadata: {name: default, annotations: {yunikorn.apache.org/namespace.max.cpu: 3}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: first}
spec: {minMember: 1, minTaskMember: {worker: 1}, minResources: {cpu: 1}}
status: {phase: Pending, running: 1, conditions: [{type: Unschedulable, status: "True"}]}
---
apiVersion: scheduling.godel.kubewharf.io/v1alpha1
kind: PodGroup
metadata: {name: second}
spec:
  minMember: 1
  scheduleTimeoutSeconds: 5
  affinity:
    podGroupAffinity:
      required: [{topologyKey: rack}]
      sortRules: [{resource: CPU, dimension: Available, order: Ascending}]
---
{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: third}, spec: {minMember: 2}}
---
apiVersion: scheduling.k8s.io/v1alpha2
kind: PodGroup
metadata: {name: fourth}
spec: {schedulingPolicy: {gang: {minCount: 1}}, schedulingConstraints: {topology: [{key: rack}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: p1, annotations: {scheduling.k8s.io/group-name: first, volcano.sh/task-spec: worker}}
spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: p2, annotations: {godel.bytedance.com/pod-group-name: second}}
spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: p3, labels: {scheduling.x-k8s.io/pod-group: third}}
spec: {containers: [{name: c}]}
---
apiVersion: v1
kind: Pod
metadata: {name: p4}
spec: {schedulingGroup: {podGroupName: fourth}, containers: [{name: c}]}
