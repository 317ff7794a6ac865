"""berth measured beside the real kube-scheduler. `make bench ARGS=--help` lists the options."""
