// Under --watch: load the page again when it is rewritten, and stay at the same passage.
// A page opened from a file may not fetch, so it polls a one-line script that lies beside it.
(() => {
  const { beacon, edition } = document.currentScript.dataset;
  const POLL_MS = 250;
  const passages = () => [...document.querySelectorAll(".passage > .text, .card > h3")];
  const top = (element) => element.getBoundingClientRect().top;
  const noteKey = (note) => note.querySelector("dd")?.textContent;

  function remember() {
    const all = passages();
    // The passage at the top may be the one that was edited, so several are remembered.
    const inSight = all.filter((each) => top(each) >= 0).slice(0, 8);
    const place = {
      y: scrollY,
      passages: inSight.map((each) => ({ text: each.textContent, top: top(each), index: all.indexOf(each) })),
      opened: [...document.querySelectorAll(".note[open]:not(.bad)")].map(noteKey),
    };
    history.replaceState(place, "", location.href.split("#")[0]);
  }

  function reload() {
    remember();
    location.reload();
  }

  function restore(place) {
    for (const note of document.querySelectorAll(".note")) note.open ||= place.opened.includes(noteKey(note));
    const all = passages();
    for (const was of place.y ? place.passages : []) {
      const distance = (each) => Math.abs(all.indexOf(each) - was.index);
      const [same] = all.filter((each) => each.textContent === was.text).sort((a, b) => distance(a) - distance(b));
      if (same) return scrollBy(0, top(same) - was.top);
    }
    scrollTo(0, place.y);
  }

  const status = document.body.appendChild(document.createElement("p"));
  status.className = "watching";
  status.setAttribute("role", "status");
  window.regretproofEdition = (latest, notice) => {
    status.textContent = notice || "Following each save";
    status.classList.toggle("bad", notice.startsWith("Error"));
    if (latest !== edition) reload();
    else setTimeout(poll, POLL_MS);
  };
  function poll() {
    const script = document.createElement("script");
    script.src = `${beacon}?${Date.now()}`;
    script.onload = () => script.remove();
    script.onerror = () => {
      script.remove();
      status.textContent = "No longer following";
      setTimeout(poll, 4 * POLL_MS);
    };
    document.head.append(script);
  }
  // The browser would go back to the nth passage, which after an edit is another one.
  history.scrollRestoration = "manual";
  const place = history.state;
  addEventListener("load", async () => {
    await document.fonts.ready;
    if (place) restore(place);
    addEventListener("beforeunload", remember);
    poll();
  });
})();
