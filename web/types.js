// The answers of /api/v1, as far as the page reads them. docs/openapi.yaml defines them.

/** @typedef {Record<string, number>} Resources Cores of cpu, bytes of memory, else counts. */

/**
 * @template Item
 * @typedef {{items: Item[], next: string | null, total: number}} List
 */

/**
 * @typedef {object} Summary
 * @property {string} version
 * @property {string} instance
 * @property {string} role
 * @property {boolean} ready
 * @property {string} startedAt
 * @property {string} now
 * @property {number} nodes
 * @property {{bound: number, waiting: number, foreign: number}} pods
 * @property {Resources} capacity
 * @property {Resources} used
 * @property {Record<string, number>} waitingByReason
 * @property {number} oldestWaitSeconds
 * @property {number} binds
 * @property {number} evictions
 * @property {string[]} topologyKeys
 */

/**
 * @typedef {object} Queue
 * @property {string} path
 * @property {string} name
 * @property {number} depth
 * @property {boolean} leaf
 * @property {boolean} draining
 * @property {Resources} guaranteed
 * @property {Resources} maximum
 * @property {number} weight
 * @property {Resources} used
 * @property {Resources} pending
 * @property {number} runningJobs
 * @property {number} waitingPods
 */

/**
 * @typedef {object} ClusterNode
 * @property {string} name
 * @property {string | null} [group]
 * @property {Resources} allocatable
 * @property {Resources} used
 * @property {Resources} held
 * @property {boolean} unschedulable
 * @property {boolean} reserved
 * @property {Record<string, string>} [labels] Only when one node is asked for.
 */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} namespace
 * @property {string | null} name
 * @property {string | null} queue
 * @property {string} user
 * @property {string} state
 * @property {string} created
 * @property {number} priority
 * @property {Resources} used
 * @property {Resources} pending
 * @property {number} placedPods
 * @property {number} waitingPods
 * @property {{minimum: number, stage: string} | null} gang
 * @property {string | null} reason
 * @property {string | null} message
 * @property {string | null} waitingSince
 * @property {string | null} examplePod
 */

/** @typedef {{namespace: string, name: string, node: string | null}} Pod */

/**
 * @typedef {object} Hold
 * @property {string} kind
 * @property {string} holder
 * @property {string | null} queue
 * @property {string[]} nodes The first few.
 * @property {number} nodeCount
 * @property {Resources} resources
 * @property {string | null} expires
 */

/**
 * @typedef {object} ClusterEvent
 * @property {number} id
 * @property {string} time
 * @property {string} type
 * @property {string} object
 * @property {string | null} node
 * @property {string | null} message
 */

/**
 * @typedef {object} Explanation
 * @property {string} pod
 * @property {string | null} node
 * @property {string} message
 * @property {string | null} [cause]
 * @property {{place: number, of: number, queue: string} | null} [position]
 * @property {string | null} [nearestMiss]
 * @property {string | null} preemption
 * @property {{name: string, feasible: boolean, reasons?: string[]}[]} nodes
 */

export {};
