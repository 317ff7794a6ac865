partitions:
  - name: default
    queues:
      - name: root
        childtemplate:
          resources:
            guaranteed: {vcore: 2}
            max: {vcore: 1}
