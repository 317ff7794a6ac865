# Two training nodes, two inference nodes, two without GPUs, and two priorities.
apiVersion: v1
kind: Node
metadata:
  name: a100-1
  labels:
    kubernetes.io/hostname: a100-1
    topology.kubernetes.io/zone: east
    nvidia.com/gpu.product: A100
spec:
  taints:
    - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: {cpu: "96", memory: 1Ti, pods: "110", nvidia.com/gpu: "8"}
  allocatable: {cpu: "96", memory: 1Ti, pods: "110", nvidia.com/gpu: "8"}
---
apiVersion: v1
kind: Node
metadata:
  name: a100-2
  labels:
    kubernetes.io/hostname: a100-2
    topology.kubernetes.io/zone: east
    nvidia.com/gpu.product: A100
spec:
  taints:
    - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: {cpu: "96", memory: 1Ti, pods: "110", nvidia.com/gpu: "8"}
  allocatable: {cpu: "96", memory: 1Ti, pods: "110", nvidia.com/gpu: "8"}
---
apiVersion: v1
kind: Node
metadata:
  name: l4-1
  labels:
    kubernetes.io/hostname: l4-1
    topology.kubernetes.io/zone: east
    nvidia.com/gpu.product: L4
spec:
  taints:
    - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: {cpu: "48", memory: 192Gi, pods: "110", nvidia.com/gpu: "4"}
  allocatable: {cpu: "48", memory: 192Gi, pods: "110", nvidia.com/gpu: "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: l4-2
  labels:
    kubernetes.io/hostname: l4-2
    topology.kubernetes.io/zone: west
    nvidia.com/gpu.product: L4
spec:
  taints:
    - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  capacity: {cpu: "48", memory: 192Gi, pods: "110", nvidia.com/gpu: "4"}
  allocatable: {cpu: "48", memory: 192Gi, pods: "110", nvidia.com/gpu: "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: cpu-1
  labels:
    kubernetes.io/hostname: cpu-1
    topology.kubernetes.io/zone: east
status:
  capacity: {cpu: "32", memory: 128Gi, pods: "110"}
  allocatable: {cpu: "32", memory: 128Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: cpu-2
  labels:
    kubernetes.io/hostname: cpu-2
    topology.kubernetes.io/zone: west
status:
  capacity: {cpu: "32", memory: 128Gi, pods: "110"}
  allocatable: {cpu: "32", memory: 128Gi, pods: "110"}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: serving
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: training
value: 100
