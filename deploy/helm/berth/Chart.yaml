apiVersion: v2
name: berth
description: A batch scheduler for Kubernetes, with gangs, queues and GPU packing
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [scheduler, batch, gang, queue, gpu]
