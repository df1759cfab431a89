// The list of earlier games.

/** @import { Session } from "./session.js" */
/** @import { State } from "./types.js" */
import { reopen } from "./actions.js";
import { button, element, make, refill } from "./dom.js";
import { allGames, discard, findGame, keep } from "./library.js";
import { showNotice } from "./notice.js";
import { signatureOf } from "./players.js";
import { counted } from "./words.js";

/** A start with the same number of seeds in every pit. */
const USUAL_START = /^((\d),(\2,){4}\2)\/0\/\1\/0 s$/;
const DAY = 24 * 60 * 60 * 1000;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Session} session */
export function setUpGames(session) {
  /** @param {State} game */
  function describe(game) {
    const { id, rules, lines, changed, tags } = game;
    const title = session.info.rules.find(({ name }) => name === rules)?.title ?? rules;
    const [south, north] = [signatureOf(game, "south") ?? tags.South, signatureOf(game, "north") ?? tags.North];
    const what = `${title}, ${game.draft ? "being set up" : counted(lines[0].length, "move")}`;
    const details = make("small", "", `${south && north ? `${south} – ${north}, ` : ""}${when.format(changed)}`);
    const remove = () => {
      const last = findGame(id) ?? game;
      discard(id);
      draw();
      showNotice("That game is deleted.", () => (keep(last), draw()), "Undo that");
    };
    const cross = button("quiet", remove, "×");
    cross.setAttribute("aria-label", `Delete ${what}`);
    return make(
      "li",
      "",
      button("", () => reopen(session, findGame(id) ?? game), make("b", "", what), details),
      cross,
    );
  }

  function draw() {
    const others = allGames().filter(({ id }) => id !== session.state.id);
    const games = others.filter(
      ({ lines, from, draft }) => lines.flat().length > 0 || draft || !USUAL_START.test(from ?? ""),
    );
    // One that was never begun may still be open in another tab.
    for (const game of others) if (!games.includes(game) && Date.now() - game.changed > DAY) discard(game.id);
    refill(element("games"), games.map(describe));
    element("library").hidden = games.length === 0;
  }

  let listedFor = "";
  addEventListener("storage", draw);
  session.watch(() => {
    if (session.state.id !== listedFor) draw();
    listedFor = session.state.id;
  });
}
