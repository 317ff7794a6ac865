# Small GPU pods are packed onto one node...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
spec:
  replicas: 4
  selector:
    matchLabels: {app: inference}
  template:
    metadata:
      labels: {app: inference}
    spec:
      schedulerName: berth
      priorityClassName: serving
      nodeSelector: {nvidia.com/gpu.product: L4}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/inference:1
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {nvidia.com/gpu: 1}
---
# ...which leaves the other whole for this.
apiVersion: batch/v1
kind: Job
metadata:
  name: finetune
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      schedulerName: berth
      priorityClassName: training
      nodeSelector: {nvidia.com/gpu.product: L4}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/finetune:1
          resources:
            requests: {cpu: "24", memory: 96Gi}
            limits: {nvidia.com/gpu: 4}
---
# A gang, which takes 12 of the 16 training GPUs.
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
spec:
  parallelism: 3
  completions: 3
  template:
    metadata:
      labels: {berth.dev/gang: pretrain}
      annotations: {berth.dev/min-members: "3"}
    spec:
      restartPolicy: Never
      schedulerName: berth
      priorityClassName: training
      nodeSelector: {nvidia.com/gpu.product: A100}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/pretrain:1
          resources:
            requests: {cpu: "32", memory: 256Gi}
            limits: {nvidia.com/gpu: 4}
---
# A gang of lower priority. One of its pods would fit, but none starts until pretrain finishes.
apiVersion: batch/v1
kind: Job
metadata:
  name: evaluate
spec:
  parallelism: 2
  completions: 2
  template:
    metadata:
      labels: {berth.dev/gang: evaluate}
      annotations: {berth.dev/min-members: "2"}
    spec:
      restartPolicy: Never
      schedulerName: berth
      nodeSelector: {nvidia.com/gpu.product: A100}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: example.com/evaluate:1
          resources:
            requests: {cpu: "32", memory: 256Gi}
            limits: {nvidia.com/gpu: 4}
---
# Does not tolerate the GPU nodes' taint, and is spread over the rest.
apiVersion: batch/v1
kind: Job
metadata:
  name: tokenise
spec:
  parallelism: 6
  completions: 6
  template:
    spec:
      restartPolicy: Never
      schedulerName: berth
      containers:
        - name: main
          image: example.com/tokenise:1
          resources:
            requests: {cpu: "8", memory: 24Gi}
