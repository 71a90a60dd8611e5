// The report's filter, and the tracing of its graph. Without this script the page is whole, and every link works.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const [form, words, kind, tally] = ["form", "input", "select", "output"].map((tag) => document.querySelector(`nav ${tag}`));
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const cards = all("article[data-words]").map((card) => ({ key: card.id, text: folded(card.dataset.words), kinds: card.dataset.kinds.split(" ") }));

  function filter() {
    const wanted = folded(words.value).split(/\s+/).filter(Boolean);
    const fits = (card) => wanted.every((word) => card.text.includes(word)) && (!kind.value || card.kinds.includes(kind.value));
    const kept = new Set(cards.filter(fits).map((card) => card.key));
    for (const part of all("[data-of]")) part.classList.toggle("unwanted", !kept.has(part.dataset.of));
    const isFiltered = Boolean(wanted.length || kind.value);
    for (const group of all("[data-group]")) {
      group.classList.toggle("unwanted", isFiltered && !group.querySelector("[data-of]:not(.unwanted)"));
    }
    document.body.classList.toggle("filtered", isFiltered);
    tally.textContent = isFiltered ? `${kept.size} of ${cards.length}` : "";
  }

  function narrow() {
    filter();
    scrollTo(0, 0);
  }

  // A link, or the browser's back button, may lead to something that the filter hides.
  function reveal(address) {
    const target = document.getElementById(decodeURIComponent(address.slice(1)));
    if (!target?.closest(".unwanted")) return;
    form.reset();
    filter();
    target.scrollIntoView();
  }

  // Mark all that the theorem rests on, and all that rests on it.
  function trace(graph, key) {
    const arrows = all("path[data-lemma]", graph);
    const marked = new Set();
    const keys = new Set([key]);
    for (const [near, far] of [["user", "lemma"], ["lemma", "user"]]) {
      const reached = new Set([key]);
      for (const each of reached) {
        for (const arrow of arrows.filter((arrow) => arrow.dataset[near] === each)) {
          marked.add(arrow);
          reached.add(arrow.dataset[far]);
          keys.add(arrow.dataset[far]);
        }
      }
    }
    graph.classList.toggle("tracing", Boolean(key));
    for (const arrow of arrows) arrow.classList.toggle("traced", marked.has(arrow));
    for (const box of all("a", graph)) box.classList.toggle("traced", keys.has(box.dataset.of));
  }

  const traceTargets = () => all(".graph").forEach((graph) => trace(graph, graph.querySelector("a:target")?.dataset.of));
  for (const box of all(".graph a")) {
    for (const event of ["pointerenter", "focus"]) box.addEventListener(event, () => trace(box.closest("svg"), box.dataset.of));
    for (const event of ["pointerleave", "blur"]) box.addEventListener(event, traceTargets);
  }
  addEventListener("hashchange", traceTargets);
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("load", traceTargets);
  addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (link) reveal(link.getAttribute("href"));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === words || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    words.select();
  });
  form.addEventListener("input", narrow);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  addEventListener("pageshow", filter); // a browser may have filled the form in again
})();
