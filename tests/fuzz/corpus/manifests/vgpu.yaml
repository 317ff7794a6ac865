apiVersion: v1
kind: Node
metadata:
  name: n1
  annotations:
    volcano.sh/node-vgpu-register: "GPU-a,10,16000,NVIDIA-T4,true,hami-core:GPU-b,10,16000,NVIDIA-T4,true,hami-core:"
status:
  allocatable: {cpu: 8, pods: 20, volcano.sh/vgpu-number: 20, volcano.sh/vgpu-memory: 32000}
---
apiVersion: v1
kind: Pod
metadata:
  name: old
  annotations: {volcano.sh/vgpu-ids-new: "GPU-b,NVIDIA,9000,50:"}
spec:
  nodeName: n1
  containers:
    - name: main
      resources:
        limits: {volcano.sh/vgpu-number: 1, volcano.sh/vgpu-memory: 9000, volcano.sh/vgpu-cores: 50}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: serve}
spec:
  replicas: 3
  template:
    metadata:
      annotations: {nvidia.com/use-gputype: T4}
    spec:
      containers:
        - name: logs
        - name: main
          resources:
            limits: {volcano.sh/vgpu-number: 2, volcano.sh/vgpu-memory-percentage: 20}
