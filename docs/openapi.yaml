openapi: 3.1.0
info:
  title: berth
  version: v1
  description: >-
    A read-only picture of what `berth run` knows. Later versions of berth may add fields and
    values, and rename none.
servers:
  - url: http://127.0.0.1:9080/api/v1
security:
  - {}
  - token: []

paths:
  /summary:
    get:
      operationId: getSummary
      summary: The instance, and the cluster as a whole
      responses:
        "200":
          description: The summary.
          content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}
        default: {$ref: "#/components/responses/Error"}
  /queues:
    get:
      operationId: listQueues
      summary: Each queue before its children, which are in order of name
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of queues.
          content: {application/json: {schema: {$ref: "#/components/schemas/QueueList"}}}
        default: {$ref: "#/components/responses/Error"}
  /nodes:
    get:
      operationId: listNodes
      summary: The nodes
      parameters:
        - name: label
          in: query
          description: A label's key. Each node then has that label's value as its `group`.
          schema: {type: string}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of nodes.
          content: {application/json: {schema: {$ref: "#/components/schemas/NodeList"}}}
        default: {$ref: "#/components/responses/Error"}
  /nodes/{name}:
    get:
      operationId: getNode
      summary: One node, with its labels and pods
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The node.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Node", required: [labels, gpus, podList]}
        default: {$ref: "#/components/responses/Error"}
  /jobs:
    get:
      operationId: listJobs
      summary: The jobs, in order of first sight
      parameters:
        - name: queue
          in: query
          description: A queue's path. Jobs in the queues below it count too.
          schema: {type: string}
        - name: state
          in: query
          description: "`waiting` also finds jobs in other states that have a waiting pod."
          schema: {$ref: "#/components/schemas/JobState"}
        - name: search
          in: query
          description: A part of NAMESPACE/NAME or of the user, in any case.
          schema: {type: string}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of jobs.
          content: {application/json: {schema: {$ref: "#/components/schemas/JobList"}}}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}:
    get:
      operationId: getJob
      summary: One job
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The job.
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
        default: {$ref: "#/components/responses/Error"}
  /pods:
    get:
      operationId: listPods
      summary: The pods of every scheduler, in order of first sight
      description: Finished pods are left out, unless they are members of a gang.
      parameters:
        - {name: job, in: query, description: A job's `id`., schema: {type: string}}
        - {name: node, in: query, description: A node's name., schema: {type: string}}
        - {name: state, in: query, schema: {type: string, enum: [any, waiting, bound, other]}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of pods.
          content: {application/json: {schema: {$ref: "#/components/schemas/PodList"}}}
        default: {$ref: "#/components/responses/Error"}
  /holds:
    get:
      operationId: listHolds
      summary: Room that is kept for pods which are not there yet, oldest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of holds.
          content: {application/json: {schema: {$ref: "#/components/schemas/HoldList"}}}
        default: {$ref: "#/components/responses/Error"}
  /events:
    get:
      operationId: listEvents
      summary: The latest events, oldest first
      parameters:
        - name: after
          in: query
          description: The last answer's `last`. Without it, the newest events are given.
          schema: {type: integer, minimum: 0}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The events.
          content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}
        default: {$ref: "#/components/responses/Error"}
  /explain/{namespace}/{name}:
    get:
      operationId: explain
      summary: Why a pod, gang or job waits, worked out afresh
      parameters:
        - {name: namespace, in: path, required: true, schema: {type: string}}
        - {name: name, in: path, required: true, schema: {type: string}}
        - name: nodes
          in: query
          description: The most nodes to list. Those that fit are kept first, by score.
          schema: {type: integer, minimum: 0}
      responses:
        "200":
          description: As `berth explain -o json`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This file
      responses:
        "200":
          description: The file, as it was when berth was built.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: A Kubernetes token. None is needed when berth listens on loopback.

  parameters:
    limit:
      name: limit
      in: query
      description: The most items to give. A filtered page may be shorter without being the last.
      schema: {type: integer, minimum: 1, maximum: 5000, default: 500}
    cursor:
      name: cursor
      in: query
      description: The last page's `next`, from the same instance.
      schema: {type: string}

  responses:
    Error:
      description: >-
        400 for a bad parameter, 401 or 403 for a missing or refused token, 404 for an unknown
        object, and 503 until berth has read its configuration.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Count: {type: integer, minimum: 0}
    Time: {type: string, format: date-time}
    OptionalTime: {type: [string, "null"], format: date-time}
    Resources:
      type: object
      description: Amounts by name. `cpu` is in cores, `memory` in bytes, and the rest in units.
      additionalProperties: {type: number, minimum: 0}
    Next: {type: [string, "null"], description: The cursor of the next page; null on the last.}
    Total:
      type: [integer, "null"]
      description: The matches on all pages. Null for a filter over more than 200,000 jobs.
    Reason:
      type: [string, "null"]
      description: >-
        Why it waits, as last worked out, in the word of the pod's PodScheduled condition. Null if
        it doesn't wait, or has not been tried yet.
      examples: [Unschedulable, QueueQuota, WaitingForMembers]

    Summary:
      type: object
      required: [version, instance, role, ready, startedAt, now, binds, evictions, nodes, jobs,
                 capacity, used, pods, waitingByReason, oldestWaitSeconds, topologyKeys]
      properties:
        version: {type: string}
        instance: {type: string, description: "The machine's name; in a cluster, that of berth's pod."}
        role: {type: string, enum: [leader, standby, dry-run]}
        ready: {type: boolean, description: As /readyz.}
        startedAt: {$ref: "#/components/schemas/Time"}
        now: {$ref: "#/components/schemas/Time"}
        binds: {$ref: "#/components/schemas/Count", description: Since the start.}
        evictions: {$ref: "#/components/schemas/Count", description: Since the start.}
        nodes: {$ref: "#/components/schemas/Count"}
        jobs: {$ref: "#/components/schemas/Count"}
        capacity: {$ref: "#/components/schemas/Resources"}
        used: {$ref: "#/components/schemas/Resources", description: By every scheduler's pods.}
        pods:
          type: object
          required: [bound, waiting, foreign]
          properties:
            bound: {$ref: "#/components/schemas/Count", description: berth's pods that have room.}
            waiting: {$ref: "#/components/schemas/Count"}
            foreign: {$ref: "#/components/schemas/Count", description: Others' pods that have room.}
        waitingByReason:
          type: object
          description: Adds up to `pods.waiting`. Pods with no reason yet are under `NotYetTried`.
          additionalProperties: {$ref: "#/components/schemas/Count"}
        oldestWaitSeconds:
          $ref: "#/components/schemas/Count"
          description: Time behind a scheduling gate doesn't count.
        topologyKeys:
          type: array
          description: Keys of node labels that form groups, judged from about 500 of the nodes.
          items: {type: string}

    Queue:
      type: object
      description: Its usage and backlog include those of the queues below it.
      required: [path, name, parent, depth, leaf, draining, guaranteed, deserved, maximum, weight,
                 used, pending, runningJobs, waitingPods]
      properties:
        path: {type: string, examples: [root.research.vision]}
        name: {type: string}
        parent: {type: [string, "null"], description: A path; null for the root.}
        depth: {$ref: "#/components/schemas/Count"}
        leaf: {type: boolean}
        draining: {type: boolean, description: "It is no longer configured, but still has jobs."}
        guaranteed: {$ref: "#/components/schemas/Resources"}
        deserved: {$ref: "#/components/schemas/Resources"}
        maximum: {$ref: "#/components/schemas/Resources", description: What is absent has no cap.}
        weight: {type: integer, minimum: 1}
        used: {$ref: "#/components/schemas/Resources"}
        pending: {$ref: "#/components/schemas/Resources", description: What waiting pods ask for.}
        runningJobs: {$ref: "#/components/schemas/Count"}
        waitingPods: {$ref: "#/components/schemas/Count"}

    Node:
      type: object
      required: [name, allocatable, used, held, pods, unschedulable, reserved]
      properties:
        name: {type: string}
        allocatable: {$ref: "#/components/schemas/Resources"}
        used: {$ref: "#/components/schemas/Resources"}
        held:
          $ref: "#/components/schemas/Resources"
          description: By holds. They may count on room that is still in use.
        pods: {$ref: "#/components/schemas/Count"}
        unschedulable: {type: boolean}
        reserved: {type: boolean, description: A reservation has a seat on it.}
        group: {type: [string, "null"], description: Only with `label`; null if the node lacks it.}
        labels: {type: object, description: Not in lists., additionalProperties: {type: string}}
        gpus:
          type: array
          description: Not in lists. The GPUs that pods may share, in the order of their numbers.
          items:
            type: object
            required: [id, model, healthy, memory, usedMemory, usedCores, slots, usedSlots]
            properties:
              id: {type: string}
              model: {type: string}
              healthy: {type: boolean}
              memory: {$ref: "#/components/schemas/Count", description: In the unit of vgpu-memory.}
              usedMemory: {$ref: "#/components/schemas/Count"}
              usedCores: {$ref: "#/components/schemas/Count", description: Of 100.}
              slots: {$ref: "#/components/schemas/Count"}
              usedSlots: {$ref: "#/components/schemas/Count"}
        podList:
          $ref: "#/components/schemas/PodList"
          description: Not in lists. Its `next` continues at /pods?node=NAME.

    JobState:
      type: string
      enum: [waiting, running, completing, rejected, failed]
      description: >-
        A job is `running` while a pod of its has room, `completing` once none waits or has room,
        `rejected` if no queue takes it, and `failed` if its gang timed out.
    Job:
      type: object
      description: An application, a gang, the pods of one owner, or a namespace's bare pods.
      required: [id, namespace, name, queue, user, state, created, priority, used, pending,
                 placedPods, waitingPods, gang, reason, message, waitingSince, examplePod]
      properties:
        id: {type: string, description: Good until this instance restarts or loses the Lease.}
        namespace: {type: string}
        name: {type: [string, "null"], description: Null for bare pods.}
        queue: {type: [string, "null"], description: A path; null if it is rejected.}
        user: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        created: {$ref: "#/components/schemas/OptionalTime"}
        priority: {type: integer, description: "That of `examplePod`, else of its first pod."}
        used: {$ref: "#/components/schemas/Resources"}
        pending: {$ref: "#/components/schemas/Resources"}
        placedPods: {$ref: "#/components/schemas/Count"}
        waitingPods: {$ref: "#/components/schemas/Count"}
        gang:
          type: [object, "null"]
          required: [minimum, members, stage]
          properties:
            minimum: {$ref: "#/components/schemas/Count"}
            members: {$ref: "#/components/schemas/Count"}
            stage:
              type: string
              enum: [undefined, refused, unadmitted, gathering, placing, started, timedOut]
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: [string, "null"]}
        waitingSince: {$ref: "#/components/schemas/OptionalTime"}
        examplePod:
          type: [string, "null"]
          description: NAMESPACE/NAME of the pod that has waited longest, whose reason is the job's.

    Pod:
      type: object
      required: [namespace, name, uid, state, node, job, queue, priority, request, reason, message,
                 waitingSince, nominatedNode]
      properties:
        namespace: {type: string}
        name: {type: string}
        uid: {type: string}
        state:
          type: string
          enum: [waiting, bound, other]
          description: >-
            A `bound` pod has room, though its bind may be in flight or await its volumes. An
            `other` has finished, or is unbound and not for this instance to place.
        node: {type: [string, "null"]}
        job: {type: [string, "null"], description: An `id`; null for another scheduler's pod.}
        queue: {type: [string, "null"]}
        priority: {type: integer}
        request: {$ref: "#/components/schemas/Resources"}
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: [string, "null"]}
        waitingSince: {$ref: "#/components/schemas/OptionalTime"}
        nominatedNode: {type: [string, "null"], description: Where victims are leaving for it.}

    Hold:
      type: object
      required: [kind, holder, job, queue, nodes, nodeCount, resources, expires]
      properties:
        kind: {type: string, enum: [reservation, eviction, members, replacement, promise]}
        holder:
          type: [string, "null"]
          description: NAMESPACE/ and a pod, a gang or a replacement key; null for a promise.
        job: {type: [string, "null"]}
        queue: {type: [string, "null"]}
        nodes: {type: array, description: The first few., items: {type: string}}
        nodeCount: {$ref: "#/components/schemas/Count"}
        resources: {$ref: "#/components/schemas/Resources"}
        expires:
          $ref: "#/components/schemas/OptionalTime"
          description: A reservation that is making progress is renewed then.

    Event:
      type: object
      required: [id, time, type, object, node, queue, message]
      properties:
        id: {$ref: "#/components/schemas/Count"}
        time: {$ref: "#/components/schemas/Time"}
        type: {type: string, examples: [Submitted, Scheduled, JobStarted, NodeAdded]}
        object: {type: string, description: "NAMESPACE/NAME, a namespace's bare pods, or a node."}
        node: {type: [string, "null"]}
        queue: {type: [string, "null"]}
        message: {type: string}
    EventList:
      type: object
      required: [items, last]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        last: {$ref: "#/components/schemas/Count"}

    Explanation:
      type: object
      required: [pod, gang, request, state, node, cause, message, position, nearestMiss, preemption,
                 victims, nodes]
      properties:
        pod: {type: string, description: "NAMESPACE/NAME; for a gang or a job, one of its pods."}
        gang: {type: [string, "null"]}
        request:
          type: object
          description: Kubernetes quantities, unlike the resources of the other routes.
          additionalProperties: {type: string}
        state: {type: string}
        node: {type: [string, "null"], description: Where it is or would go.}
        reason: {$ref: "#/components/schemas/Reason"}
        cause: {type: [string, "null"], description: One of the words in docs/why.md.}
        message: {type: string}
        position:
          type: [object, "null"]
          required: [place, of, queue]
          properties:
            place: {$ref: "#/components/schemas/Count"}
            of: {$ref: "#/components/schemas/Count"}
            queue: {type: string}
        nearestMiss: {type: [string, "null"]}
        evictedFor: {type: [string, "null"]}
        preemption: {type: [string, "null"], description: Why evicting would or wouldn't help.}
        victims: {type: array, items: {$ref: "#/components/schemas/Victim"}}
        nodes: {type: array, items: {$ref: "#/components/schemas/Verdict"}}
    Victim:
      type: object
      required: [pod, for, node, message]
      properties:
        pod: {type: string}
        for: {type: [string, "null"]}
        node: {type: string}
        message: {type: [string, "null"]}
    Verdict:
      type: object
      description: A feasible node has `total` and `scores`, and any other `reasons`.
      required: [name, feasible]
      properties:
        name: {type: string}
        feasible: {type: boolean}
        total: {type: number}
        scores: {type: object, additionalProperties: {type: number}}
        reasons: {type: array, items: {type: string}}

    QueueList:
      type: object
      required: [items, next, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Queue"}}
        next: {$ref: "#/components/schemas/Next"}
        total: {$ref: "#/components/schemas/Total"}
    NodeList:
      type: object
      required: [items, next, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Node"}}
        next: {$ref: "#/components/schemas/Next"}
        total: {$ref: "#/components/schemas/Total"}
    JobList:
      type: object
      required: [items, next, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Job"}}
        next: {$ref: "#/components/schemas/Next"}
        total: {$ref: "#/components/schemas/Total"}
    PodList:
      type: object
      required: [items, next, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Pod"}}
        next: {$ref: "#/components/schemas/Next"}
        total: {$ref: "#/components/schemas/Total"}
    HoldList:
      type: object
      required: [items, next, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Hold"}}
        next: {$ref: "#/components/schemas/Next"}
        total: {$ref: "#/components/schemas/Total"}
