// Makes the page an app that works offline, where the browser allows it.

import { call } from "./engine.mjs";

// Once the engine has come, the offline cache has it, and need not fetch it again.
call("info")
  .then(() => navigator.serviceWorker?.register("sw.js"))
  .catch((error) => console.warn("The page will not work offline.", error));
