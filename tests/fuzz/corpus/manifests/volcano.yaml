apiVersion: v1
kind: ConfigMap
metadata: {name: scheduler}
data:
  volcano-scheduler.conf: |
    actions: enqueue, allocate, reclaim
    tiers: [{plugins: [{name: gang}, {name: capacity, enableHierarchy: true}, {name: predicates}]}]
---
apiVersion: v1
kind: Node
metadata: {name: a, labels: {volcano.sh/nodegroup-name: main}}
status: {allocatable: {cpu: 4, pods: 9}}
---
apiVersion: topology.volcano.sh/v1alpha1
kind: HyperNode
metadata: {name: rack}
spec: {tier: 1, members: [{type: Node, selector: {regexMatch: {pattern: "^a"}}}]}
---
apiVersion: topology.volcano.sh/v1alpha1
kind: HyperNode
metadata: {name: row}
spec: {tier: 2, members: [{type: HyperNode, selector: {exactMatch: {name: rack}}}]}
---
{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: science}, spec: {weight: 2}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: physics}
spec:
  parent: science
  deserved: {cpu: 2}
  capability: {cpu: 3}
  guarantee: {resource: {cpu: 1}}
  affinity: {nodeGroupAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [main]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: cap}, spec: {hard: {requests.cpu: 8}}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: train}
spec:
  queue: physics
  minAvailable: 3
  networkTopology: {mode: hard, highestTierAllowed: 1}
  tasks:
    - {name: chief, replicas: 1, template: {spec: {containers: [{name: c}]}}}
    - name: worker
      replicas: 3
      minAvailable: 2
      template: {spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}}
