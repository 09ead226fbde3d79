// Keeps a page marked data-live up to date. Every page works without it.
"use strict";

const EVERY_MILLISECONDS = 2500;

const isTypedIn = (field) => field.value !== field.defaultValue;
const isInUse = (node) =>
  node instanceof Element &&
  (node.contains(document.activeElement) ||
    [...node.querySelectorAll("textarea, input:not([type=hidden])")].some(isTypedIn));
const isSame = (one, other) => one.nodeName === other.nodeName && (one.id ?? "") === (other.id ?? "");

// Nodes are changed in place and never moved, which is what keeps focus, selection and scrolling.
function update(shown, fresh) {
  if (!(shown instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.matches("form, [data-still]")) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || shown.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) shown.setAttribute(name, fresh.getAttribute(name));
    else shown.removeAttribute(name);
  }
  const left = [...shown.childNodes];
  const drop = (nodes) => nodes.filter((node) => !isInUse(node)).forEach((node) => node.remove());
  for (const child of [...fresh.childNodes]) {
    // Only an id is reason enough to pass over an element, which may well be wanted further on.
    const reach = child.id ? left.length : left.findIndex((node) => node instanceof Element) + 1 || left.length;
    const place = left.slice(0, reach).findIndex((node) => isSame(node, child));
    if (place < 0) {
      shown.insertBefore(child, left[0] ?? null);
    } else {
      drop(left.splice(0, place));
      update(left.shift(), child);
    }
  }
  drop(left);
}

function say(state, words) {
  const light = document.getElementById("live");
  light.dataset.state = state;
  if (light.textContent !== words) light.textContent = words;
}

async function follow(last) {
  try {
    if (!document.hidden) {
      const response = await fetch(location.href, { redirect: "manual" });
      if (response.type === "opaqueredirect") return say("off", "Signed out: reload the page");
      if (!response.ok) throw new Error(response.statusText);
      const text = await response.text();
      if (text !== last) {
        const page = new DOMParser().parseFromString(text, "text/html");
        for (const id of ["content", "sections"]) update(document.getElementById(id), page.getElementById(id));
      }
      last = text;
      say("on", "Live");
    }
  } catch {
    say("off", "Reconnecting");
  }
  setTimeout(follow, EVERY_MILLISECONDS, last);
}

if (document.getElementById("live")) {
  say("on", "Live");
  setTimeout(follow, EVERY_MILLISECONDS);
}
