partitions:
  - name: default
    nodesortpolicy: {type: binpacking, resourceweights: {vcore: 1.5, memory: 1}}
    preemption: {enabled: true}
    placementrules:
      - {name: provided, create: false, filter: {type: allow, users: ["an.*"], groups: [staff]}}
      - {name: user, create: true, parent: {name: fixed, value: root.team}}
      - {name: tag, value: namespace, create: true}
    queues:
      - name: root
        submitacl: "*"
        childtemplate: {maxapplications: 3, resources: {max: {vcore: 2}}}
        queues:
          - name: team
            parent: true
            adminacl: ann staff,admins
            maxapplications: 10
            resources: {guaranteed: {vcore: 2}, max: {vcore: 6, memory: 4G}}
            properties: {priority.offset: 5, preemption.policy: fence, preemption.delay: 10s}
            limits: [{limit: each, users: [ann], maxresources: {vcore: 3}, maxapplications: 1}]
            queues:
              - {name: a, maxapplications: 2, properties: {application.sort.policy: fair}}
