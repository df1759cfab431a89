// The shapes of the API's answers and of what the page remembers. Only the type checker reads this file.

/** @typedef {"south" | "north"} Side */
/** @typedef {"win" | "draw" | "loss"} Outcome */

/**
 * @typedef {object} Info
 * @property {string} version
 * @property {{name: string, title: string, text: string[]}[]} rules
 * @property {number[]} seeds_per_pit
 * @property {{level: number, name: string}[]} levels
 * @property {{seconds: number}} limits
 */

/** @typedef {{rules?: string, seeds_per_pit?: number, from?: string, moves?: number[], record?: string}} GameRequest */

/**
 * @typedef {object} Position
 * @property {string} position
 * @property {number[]} cells
 * @property {Side} mover
 * @property {number[]} legal
 * @property {[number, number] | null} final_score
 * @property {[number, number] | null} majority_score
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
 * @property {{comments: Record<number, string>}} notes
 * @property {string[]} notices
 * @property {Record<Side, string[]>} pit_names
 * @property {Position[]} positions
 * @property {Step[]} steps
 */

/**
 * @typedef {{move: number, margin: number | null, win: number | null, loss: number | null, proven: boolean}} MoveAnalysis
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
/** @typedef {{cells: number[], mover: Side}} Draft */

/**
 * @typedef {object} State Everything that a reload must bring back.
 * @property {Mode} mode
 * @property {string | undefined} rules Undefined until the server has given its default.
 * @property {string | undefined} from
 * @property {number[]} moves The whole line, with the moves that redo would bring back.
 * @property {number} at How many of them are on the board.
 * @property {{moves: number[], at: number, mode: Mode} | null} kept The game, while a side line is being tried.
 * @property {Draft | null} draft The position in the editor.
 * @property {Side} side The user's side, which is drawn nearest.
 * @property {boolean} twoPeople
 * @property {number} level
 * @property {number} seeds Seeds a pit in a new game.
 * @property {number} beat Milliseconds that one seed takes to sow.
 * @property {boolean | null} upright Null leaves it to the width of the screen.
 */

/**
 * @typedef {object} Note What is written beside a pit of the side to move.
 * @property {number} move
 * @property {string} title
 * @property {string} detail
 * @property {string} spoken
 * @property {"best" | "bad" | "plain"} tone
 */

export {};
