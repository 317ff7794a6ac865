{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}],
 schedulingGates: [{name: "\x9b2J"}], priorityClassName: "\x9b2J"}}
