// Scores a built site's engine on solved Kalah positions: node web/bench.mjs DIR FILE [SECONDS] [POSITIONS]

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [site, file, time = "0.5", count = "200"] = process.argv.slice(2);
const { call } = await import(pathToFileURL(`${site}/engine.mjs`).href);
const lines = readFileSync(file, "utf8").trim().split("\n");
const stride = Math.max(1, Math.floor(lines.length / Number(count)));
const solved = lines.filter((_, index) => index % stride === 0).map((line) => JSON.parse(line));

// An answer by simulations waits for the endgame table.
await call("analyse", { simulations: 1 });
const started = performance.now();
const { simulations } = await call("analyse", { seeds_per_pit: 6, simulations: 10_000 });
const rate = Math.round(simulations / ((performance.now() - started) / 1000));
let right = 0;
for (const { position, margins } of solved) {
  const { move } = await call("move", { from: position, seconds: Number(time) });
  right += Number(margins[move] === Math.max(...Object.values(margins)));
}
const megabytes = Math.round(process.resourceUsage().maxRSS / 1024);
console.log({ positions: solved.length, best_margin: right / solved.length, simulations_per_second: rate, megabytes });
