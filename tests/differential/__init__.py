"""berth against the real kube-scheduler, on seeded random clusters. See docs/testing.md."""
