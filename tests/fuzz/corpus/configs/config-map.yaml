apiVersion: v1
kind: ConfigMap
metadata: {name: scheduler}
data:
  volcano-scheduler.conf: |
    actions: allocate
    tiers:
      - plugins: [{name: proportion}, {name: binpack, arguments: {binpack.weight: 2}}]
  policy.json: '{"apiVersion": "berth.dev/v1", "kind": "Policy", "queues": [{"name": "a"}]}'
