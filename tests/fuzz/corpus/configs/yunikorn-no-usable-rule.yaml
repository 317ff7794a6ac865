partitions:
  - name: default
    placementrules:
      - {name: tag, value: team, create: true}
    queues:
      - name: root
