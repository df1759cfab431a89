// Saving, loading and linking to a game.

/** @import { Session } from "./session.js" */
import { start } from "./actions.js";
import * as api from "./api.js";
import { element, find, make, onClick, write } from "./dom.js";
import { leaveFor } from "./editor.js";
import { hashOf } from "./link.js";
import { messageOf } from "./notice.js";
import { recordOf } from "./record.js";
import { counted } from "./words.js";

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
  /** @type {{record: string, ogn: string | null}} The user's own game, whatever the text box holds. */
  let own = { record: "", ogn: null };
  /** @param {string} text */
  const complain = (text) => write(element("share-error"), text);

  async function open() {
    const { state } = session;
    const plain = recordOf(state);
    // The engine adds the round numbers and the result. A game can be saved without them.
    own = await api.replay({ record: plain }, AbortSignal.timeout(2000)).catch(() => ({ record: plain, ogn: null }));
    [link.value, record.value] = [new URL(hashOf(state), location.href).href, own.record];
    const variations = state.lines.length > 1 ? ` and its ${counted(state.lines.length - 1, "variation")}` : "";
    write(element("link-holds"), state.line > 0 ? "the main line, and this variation" : "the main line");
    write(element("record-holds"), `The main line${variations}`);
    element("download-ogn").hidden = own.ogn === null;
    write(element("copy"), "Copy");
    complain("");
    dialog.showModal();
  }

  /** @param {Promise<string> | string} text */
  async function load(text) {
    try {
      await start(session, { record: await text, rules: session.state.rules }, {});
      dialog.close();
    } catch (error) {
      complain(`That game could not be loaded: ${messageOf(error)}`);
    }
  }

  onClick("share", async () => {
    if (!session.state.draft || (await leaveFor(session, "analyse"))) session.whenSettled(open);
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
  onClick("download", () => save(own.record, "mancala-game.txt"));
  onClick("download-ogn", () => save(own.ogn ?? "", "oware-game.ogn"));
  onClick("load", () => load(record.value));
  onClick("open", () => file.click());
  file.addEventListener("change", () => {
    const chosen = file.files?.[0];
    if (chosen) load(chosen.text());
    // Otherwise choosing the same file again, once mended, would not count as a change.
    file.value = "";
  });
}
