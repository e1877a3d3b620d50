// What the API sends, as described in api/*.json.

/** @typedef {"owner" | "staff"} Role */
/** @typedef {{name: string, role: Role}} Person */
/** @typedef {{paired: boolean, user: Person | null, csrf: string | null}} Session */
/** @typedef {{id: string, name: string, created: number, used: number, agent: string, current: boolean}} Login */
/** @typedef {{id: string, name: string, role: Role, created: number, used: number}} Token */

/**
 * @typedef {object} Screen
 * @property {boolean} running
 * @property {string} name
 * @property {string | null} slide
 * @property {boolean} paused
 * @property {boolean} power
 * @property {number} width
 * @property {number} height
 * @property {{text: string | null, seconds: number | null} | null} alert
 * @property {{name: string, slide: string | null, paused: boolean}[]} zones
 * @property {{total: number, ready: number, failed: number, working: string | null} | null} maps
 * @property {{file: string | null, error: string}[]} problems
 * @property {string[]} notes
 */

/** @typedef {{name: string, value: string, is_set: boolean, ends: number | null}} Variable */

/** @typedef {{days?: string[], start?: string, end?: string, from?: string, until?: string}} When */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {{depth: boolean, effect: string, areas: Area[], title: string | null}} Alive */

/**
 * @typedef {object} Slide
 * @property {string} id
 * @property {string} name
 * @property {string | null} file
 * @property {"picture" | "clip" | "document" | "text" | "table"} kind
 * @property {string} stamp
 * @property {boolean} enabled
 * @property {number | null} duration
 * @property {When | null} when
 * @property {string | null} caption
 * @property {string | null} [text]
 * @property {string | null} [background]
 * @property {string | null} [theme]
 * @property {string | null} [title]
 * @property {Alive} alive
 * @property {string[]} custom
 * @property {string | null} problem
 */

/**
 * @typedef {object} PlaylistSummary
 * @property {string} id
 * @property {string} name
 * @property {string | null} zone
 * @property {string | null} path
 * @property {boolean} writable
 * @property {string | null} why_not
 * @property {number} count
 */

/**
 * @typedef {object} Playlist
 * @property {string} id
 * @property {string} name
 * @property {string | null} zone
 * @property {boolean} writable
 * @property {string} version
 * @property {number} aspect
 * @property {number} default_duration
 * @property {string | null} error
 * @property {Slide[]} slides
 * @property {string} [undo]
 */

/** @typedef {{id: string, name: string, writable: boolean, why_not: string | null}} TableSummary */
/** @typedef {{name: string, role: string}} Column */

/**
 * @typedef {object} Table
 * @property {string} id
 * @property {string} name
 * @property {boolean} writable
 * @property {string} version
 * @property {Column[]} columns
 * @property {string[][]} rows
 * @property {number[]} sold_out_today
 * @property {string | null} error
 */

/**
 * @typedef {object} Settings
 * @property {string} version
 * @property {string} layout
 * @property {number} rotate
 * @property {When | null} hours
 * @property {string | null} transition
 * @property {boolean} included
 * @property {boolean} writable
 * @property {string} include_line
 * @property {string} config
 * @property {string[]} outranked
 */

/**
 * What a view is given. The signal fires when the person leaves it.
 * @typedef {{path: string[], signal: AbortSignal}} Visit
 */

export {};
