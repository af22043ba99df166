#include "tools/review/page.hpp"

namespace labelmesh::tools::review {

const char* const script = R"js("use strict";
const part = id => document.getElementById(id);
const shown = {};
let busy = false;   // keys wait for the next row, so that none answers for a row unseen
let turn = 0;       // a reply that a later request has overtaken is dropped
let lastKey = 0;
let asked = false;  // for an update, since the last answer

function draw(canvas) {
  const context = canvas.getContext("2d");
  const image = context.createImageData(canvas.width, canvas.height);
  image.data.fill(255);
  canvas.dataset.pixels.match(/../g).forEach((level, i) => (image.data[i + Math.floor(i / 3)] = parseInt(level, 16)));
  context.putImageData(image, 0, 0);
}

function say(text, isWarning) {
  part("message").textContent = text;
  part("message").className = isWarning ? "warning" : "faint";
}

async function send(action, label) {
  const own = ++turn;
  const body = new URLSearchParams({ ticket: part("ticket")?.dataset.ticket ?? "", label: label ?? "" });
  try {
    const response = await fetch((action ?? "state") + location.search, action && { method: "POST", body });
    const reply = await response.json();
    if (own !== turn) return;
    if (reply.message || !shown.sound) say(reply.message, !response.ok);
    shown.sound = "question" in reply;
    for (const id of shown.sound ? ["question", "progress"] : []) {
      if (shown[id] === reply[id]) continue;
      part(id).innerHTML = shown[id] = reply[id];
      part(id).querySelectorAll("canvas").forEach(draw);
    }
  } catch {
    shown.sound = false;
    say("labelmesh review does not answer. Start it again, and open its new address. Stored answers are safe.", true);
  }
}

async function act(action, label) {
  if (busy) return;
  busy = true;
  lastKey = Date.now();
  asked = action === "update";
  await send(action, label);
  busy = false;
}

async function watch() {
  if (!busy && !document.hidden) {
    const due = part("behind") && !asked && Date.now() - lastKey > 2000;
    asked ||= due;
    await send(due ? "update" : undefined);
    if (part("current")) asked = false;
  }
  setTimeout(watch, part("behind") ? 200 : 1500);
}

addEventListener("click", event => {
  const button = event.target.closest("button[data-action]");
  if (button) act(button.dataset.action, button.dataset.label);
});

addEventListener("submit", event => {
  event.preventDefault();
  act("label", event.target.elements.label.value);
});

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input")) return event.key === "Escape" && event.target.blur();
  if (event.key === "Enter" && event.target.matches("button")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const target = key === "/" ? document.querySelector("input") : document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!target) return;
  event.preventDefault();
  key === "/" ? target.focus() : target.click();
});

watch();
)js";

}  // namespace labelmesh::tools::review
