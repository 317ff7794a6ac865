// Starts the panels, once the summary has said which resources and node labels there are.

import { choose } from "./choices.js";
import { byId } from "./dom.js";
import { startEvents } from "./events.js";
import { startHolds } from "./holds.js";
import { startJobs } from "./jobs.js";
import { startNodeDetail } from "./node_detail.js";
import { startNodes } from "./nodes.js";
import { startQueues } from "./queues.js";
import { startSummary } from "./summary.js";
import { startTheme } from "./theme.js";

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) {
    return;
  }
  if (event.key === "/") {
    event.preventDefault();
    byId("search", HTMLInputElement).focus();
  } else if (event.key === "Escape") {
    choose("job", "");
    choose("node", "");
  }
}

startTheme();
document.addEventListener("keydown", onShortcut);
startSummary().then((cluster) => {
  startNodes(cluster);
  startNodeDetail();
  startJobs();
  startQueues(cluster);
  startHolds();
  startEvents();
});
