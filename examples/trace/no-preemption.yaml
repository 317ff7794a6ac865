# berth replay --nodes nodes.csv --pods pods.csv --compare no-preemption.yaml
apiVersion: berth.dev/v1
kind: Policy
preemption: {enabled: false}
