apiVersion: v1
kind: Node
metadata: {name: a, labels: {zone: east, size: 4}}
spec: {taints: [{key: gpu, value: big, effect: NoSchedule}]}
status:
  allocatable: {cpu: 4, memory: 8Gi, nvidia.com/gpu: 2, pods: 9}
  images: [{names: ["app:1"], sizeBytes: 500000000}]
---
apiVersion: v1
kind: Node
metadata: {name: b, labels: {zone: west}}
status: {allocatable: {cpu: 2, memory: 4Gi, pods: 9}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}
---
apiVersion: v1
kind: Pod
metadata: {name: old, labels: {app: web}, creationTimestamp: "2025-01-01T00:00:00Z"}
spec: {nodeName: b, containers: [{name: c, resources: {requests: {cpu: 2}}}]}
status: {phase: Running, startTime: "2025-01-01T00:00:01Z"}
---
apiVersion: v1
kind: Pod
metadata: {name: urgent}
spec:
  priorityClassName: high
  nodeSelector: {zone: west}
  overhead: {cpu: 100m}
  initContainers: [{name: i, restartPolicy: Always, resources: {requests: {cpu: 0.5}}}]
  containers: [{name: c, ports: [{containerPort: 80, hostPort: 80}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: picky, labels: {app: web}}
spec:
  tolerations: [{key: gpu, operator: Equal, value: big}]
  containers: [{name: c, image: "app:1", resources: {limits: {nvidia.com/gpu: 1}}}]
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: size, operator: Gt, values: [2]}]}]
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 5
          podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}
