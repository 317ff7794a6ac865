apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: a, labels: {rack: r1}}
    status: {allocatable: {cpu: 6, pods: 20}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template: &template
        metadata: {labels: {app: web}}
        spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: train, namespace: team}
    spec:
      parallelism: 3
      completions: 6
      completionMode: Indexed
      template:
        <<: *template
        metadata:
          labels: {berth.dev/gang: train}
          annotations: {berth.dev/min-members: 3, berth.dev/required-topology: rack}
    status: {succeeded: 3, completedIndexes: "0,2-3"}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: store}
    spec: {replicas: 2, ordinals: {start: 5}, template: *template}
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
---
apiVersion: berth.dev/v1
kind: Policy
queues: [{name: team, guaranteed: {cpu: 2}, maximum: {cpu: 4}}]
