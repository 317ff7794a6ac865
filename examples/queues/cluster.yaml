apiVersion: v1
kind: Node
metadata: {name: gpu-1}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110", nvidia.com/gpu: "8"}
---
apiVersion: v1
kind: Node
metadata: {name: gpu-2}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110", nvidia.com/gpu: "8"}
---
# language and vision both ask for more than research may have, and share it two to one.
apiVersion: batch/v1
kind: Job
metadata: {name: pretrain}
spec:
  parallelism: 12
  template:
    metadata:
      labels: {berth.dev/queue: research.language}
    spec:
      restartPolicy: Never
      schedulerName: berth
      containers:
        - name: main
          image: example.com/pretrain:1
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {nvidia.com/gpu: 1}
---
apiVersion: batch/v1
kind: Job
metadata: {name: segment}
spec:
  parallelism: 12
  template:
    metadata:
      labels: {berth.dev/queue: research.vision}
    spec:
      restartPolicy: Never
      schedulerName: berth
      containers:
        - name: main
          image: example.com/segment:1
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {nvidia.com/gpu: 1}
---
# serving has less than its guarantee, so it goes first.
apiVersion: batch/v1
kind: Job
metadata: {name: chat}
spec:
  parallelism: 3
  template:
    metadata:
      labels: {berth.dev/queue: serving}
    spec:
      restartPolicy: Never
      schedulerName: berth
      containers:
        - name: main
          image: example.com/chat:1
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {nvidia.com/gpu: 1}
---
# The cluster has room for all of these, but their queue has a maximum.
apiVersion: batch/v1
kind: Job
metadata: {name: nightly}
spec:
  parallelism: 3
  template:
    metadata:
      labels: {berth.dev/queue: reports}
    spec:
      restartPolicy: Never
      schedulerName: berth
      containers:
        - name: main
          image: example.com/nightly:1
          resources:
            requests: {cpu: "4", memory: 16Gi}
