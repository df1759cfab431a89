// Saving, loading and linking to a game.

/** @import { Session } from "./session.js" */
import { element, find, make, onClick, write } from "./dom.js";
import { linkTo } from "./memory.js";
import { messageOf } from "./notice.js";

/**
 * @param {string} text
 * @param {string} download The file's name.
 */
function save(text, download) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(make("a", ""), { href, download }).click();
  URL.revokeObjectURL(href);
}

/** @param {Session} session */
export function setUpSharing(session) {
  const dialog = find("share-dialog", HTMLDialogElement);
  const [link, file] = [find("link", HTMLInputElement), find("file", HTMLInputElement)];
  const record = find("record", HTMLTextAreaElement);
  /** @param {string} text */
  const complain = (text) => write(element("share-error"), text);

  /** @param {Promise<string> | string} text */
  async function load(text) {
    try {
      record.value = await text;
      await session.start({ record: record.value, rules: session.state.rules }, { mode: "analyse" });
      dialog.close();
    } catch (error) {
      complain(`That game could not be loaded: ${messageOf(error)}`);
    }
  }

  onClick("share", () => {
    [link.value, record.value] = [linkTo(session.state), session.game.record];
    element("download-ogn").hidden = session.game.ogn === null;
    write(element("copy"), "Copy");
    complain("");
    dialog.showModal();
  });
  onClick("copy", async () => {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      write(element("copy"), "Copied");
    } catch {
      // Browsers keep the clipboard from pages that another machine serves over plain HTTP.
      complain("The link is selected: copy it with your keyboard or menu.");
    }
  });
  onClick("download", () => save(session.game.record, "mancala-game.txt"));
  onClick("download-ogn", () => save(session.game.ogn ?? "", "oware-game.ogn"));
  onClick("load", () => load(record.value));
  onClick("open", () => file.click());
  file.addEventListener("change", () => {
    const chosen = file.files?.[0];
    if (chosen) load(chosen.text());
    // Otherwise choosing the same file again, once mended, would not count as a change.
    file.value = "";
  });
}
