// The shapes of the API's answers and of what the page remembers. Only the type checker reads this file.

/** @typedef {"south" | "north"} Side */
/** @typedef {"win" | "draw" | "loss"} Outcome */

/**
 * @typedef {object} Info
 * @property {string} version
 * @property {{name: string, title: string, summary: string, text: string[], pits: Record<Side, string[]>}[]} rules
 * @property {number[]} seeds_per_pit
 * @property {{level: number, name: string, text: string}[]} levels
 * @property {{seconds: number}} limits
 */

/**
 * @typedef {{rules?: string, seeds_per_pit?: number, from?: string, moves?: number[], later?: number[],
 *   record?: string}} GameRequest
 */

/** @typedef {{comments: Record<number, string>, variations: (Notes & {after: number, moves: number[]})[]}} Notes */

/**
 * @typedef {object} Position
 * @property {string} position
 * @property {number[]} cells
 * @property {Side} mover
 * @property {number[]} legal
 * @property {[number, number] | null} final_score
 * @property {[number, number] | null} majority_score
 * @property {string | null} restriction
 */

/**
 * @typedef {{kind: "lift", cell: number} | {kind: "drop", cell: number}
 *   | {kind: "capture" | "sweep", cell: number, store: number}} SowingEvent
 */

/**
 * @typedef {{round: number, move: number, mover: Side, moves_again: boolean, text: string, events: SowingEvent[]}} Step
 */

/**
 * @typedef {object} Replay
 * @property {string} rules
 * @property {string} from
 * @property {number[]} moves
 * @property {string} record
 * @property {string | null} ogn
 * @property {Notes} notes
 * @property {string[]} notices
 * @property {Record<string, string>} tags
 * @property {Position[]} positions
 * @property {Step[]} steps
 */

/**
 * @typedef {{move: number, margin: number | null, win: number | null, draw: number | null, proven: boolean}} MoveAnalysis
 */

/**
 * @typedef {object} Analysis
 * @property {number | null} best
 * @property {boolean} best_proven
 * @property {number[]} pv
 * @property {number[]} turn
 * @property {MoveAnalysis[]} moves
 */

/**
 * @typedef {object} Verdict
 * @property {number} number
 * @property {number} round
 * @property {Side} mover
 * @property {number} move
 * @property {number} best
 * @property {number} cost
 * @property {boolean} proven
 * @property {boolean} mistake
 * @property {Outcome} before
 * @property {Outcome} after
 * @property {boolean} outcomes_proven
 */

/** @typedef {{margins: number[], moves: Verdict[]}} Review */

/** @typedef {"play" | "follow" | "analyse" | "review" | "setup"} Mode */

/**
 * @typedef {object} Settings
 * @property {string | undefined} rules Undefined until the engine has given its default.
 * @property {Side} side The user's.
 * @property {boolean} twoPeople
 * @property {number} level
 */

/** @typedef {Settings & {cells: number[], mover: Side, text: string | null}} Draft Text that was typed overrules the rest. */

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {number} changed When it was last kept, in milliseconds since 1970.
 * @property {string | undefined} from
 * @property {number[][]} lines The main line, and then the variations. Each runs from the start.
 * @property {Record<string, string>} comments By the moves that lead to them.
 * @property {Record<string, string>} tags Of its record.
 * @property {boolean} isPlayed Whether the main line was played or followed, so that study must leave it alone.
 */

/**
 * @typedef {object} View
 * @property {Mode} mode
 * @property {Mode | null} resume The mode that a variation or a set-up has interrupted.
 * @property {number} line The one that is shown.
 * @property {number} at How many of its moves are on the board.
 * @property {boolean} waits Whether the engine moves only when it is asked to.
 * @property {Draft | null} draft The position in the editor.
 * @property {number} seeds Seeds a pit in a new game.
 * @property {number} beat Milliseconds that one seed takes to sow.
 * @property {boolean | null} upright Null leaves it to the shape of the screen.
 * @property {boolean} flipped Whether the user's side is drawn furthest.
 */

/** @typedef {Settings & Game & View} State Everything that a reload must bring back. */

/**
 * @typedef {object} Note What is written beside a pit of the side to move.
 * @property {number} move
 * @property {string} title
 * @property {string} detail
 * @property {string} spoken
 * @property {"best" | "bad" | "plain"} tone
 */

export {};
