// Choosing a new game, and the settings that may change during one.

/** @import { Session } from "./session.js" */
/** @import { Side } from "./types.js" */
import { element, fill, find, onClick, write } from "./dom.js";
import { messageOf, showError } from "./notice.js";
import { opposite } from "./words.js";

/** @param {string} id */
const select = (id) => find(id, HTMLSelectElement);

/** @param {Session} session */
export function setUpSettings(session) {
  const [level, beat] = [select("level"), select("beat")];
  for (const menu of [level, select("new-level")]) {
    fill(
      menu,
      session.info.levels.map((choice) => [choice.level, `${choice.level} · ${choice.name}`]),
    );
  }
  level.addEventListener("change", () => session.set({ level: Number(level.value) }));
  beat.addEventListener("change", () => session.set({ beat: Number(beat.value) }));
  onClick("swap", () => session.change({ side: opposite(session.state.side) }));

  /** @param {Side} side */
  const follow = (side) => {
    const { rules, seeds } = session.state;
    session.start({ rules, seeds_per_pit: seeds }, { side }).catch((error) => showError(error, () => follow(side)));
  };
  onClick("follow-first", () => follow("south"));
  onClick("follow-second", () => follow("north"));

  setUpNewGame(session);
  session.watch(() => {
    const { state } = session;
    // Setting a menu's value would disturb it while it is open.
    if (level.value !== String(state.level)) level.value = String(state.level);
    if (beat.value !== String(state.beat)) beat.value = String(state.beat);
    level.disabled = state.twoPeople;
  });
}

/** @param {Session} session */
function setUpNewGame(session) {
  const dialog = find("new-dialog", HTMLDialogElement);
  const [rules, seeds, side, level] = ["rules", "seeds", "side", "level"].map((name) => select(`new-${name}`));
  fill(
    rules,
    session.info.rules.map(({ name, title }) => [name, title]),
  );
  fill(
    seeds,
    session.info.seeds_per_pit.map((count) => [count, String(count)]),
  );
  const offerLevel = () => (level.disabled = side.value === "both" || session.state.mode === "follow");
  side.addEventListener("change", offerLevel);

  onClick("new", () => {
    const { state, game } = session;
    [rules.value, seeds.value, level.value] = [game.rules, String(state.seeds), String(state.level)];
    side.value = state.twoPeople ? "both" : state.side;
    offerLevel();
    write(element("new-error"), "");
    dialog.showModal();
  });
  element("new-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const twoPeople = side.value === "both";
    try {
      await session.start(
        { rules: rules.value, seeds_per_pit: Number(seeds.value) },
        {
          mode: session.state.mode === "follow" && !twoPeople ? "follow" : "play",
          side: side.value === "north" ? "north" : "south",
          twoPeople,
          seeds: Number(seeds.value),
          level: Number(level.value),
        },
      );
      dialog.close();
    } catch (error) {
      write(element("new-error"), messageOf(error));
    }
  });
}
