apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-defaults}
data:
  service.volumeBindTimeout: 30s
  log.level: INFO
  queues.yaml: |
    partitions:
      - queues: [{name: root, submitacl: "*"}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs}
data: {service.policyGroup: packed}
binaryData:
  packed.yaml.gz: H4sIAAAAAAAAAytILCrJLMnMzyu2UoiuLixNLU0Fs/ISc1OtFIry80tqY2tjuQDYHCrlJwAAAA==
