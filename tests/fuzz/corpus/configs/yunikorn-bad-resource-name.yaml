partitions: [{queues: [{name: root, childtemplate: {resources: {max: {"not a name": 1, vcore: 1}}}}]}]
