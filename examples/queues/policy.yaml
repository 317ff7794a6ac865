# berth plan --config examples/queues/policy.yaml -f examples/queues/cluster.yaml
apiVersion: berth.dev/v1
kind: Policy
queues:
  - name: research
    guaranteed: {nvidia.com/gpu: 8}
    maximum: {nvidia.com/gpu: 12}
    children:
      - {name: language, weight: 2}
      - {name: vision}
  - name: serving
    guaranteed: {cpu: 16, nvidia.com/gpu: 4}
  - name: reports
    maximum: {cpu: 8, memory: 64Gi}
