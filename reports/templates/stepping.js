// Step through the notes of one status: by the counts at the top, and through the slips by the keys n and p.
(() => {
  function reveal() {
    document.querySelector(".note > :target")?.parentNode.setAttribute("open", "");
  }
  function step(notes, forward) {
    const summaries = notes.map((note) => note.firstElementChild);
    const target = document.querySelector(".note > :target");
    const top = (element) => element.getBoundingClientRect().top;
    const isInSight = target && top(target) > 0 && top(target) < innerHeight;
    const isAhead = (each) =>
      isInSight
        ? target.compareDocumentPosition(each) & (forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING)
        : top(each) > 0 === forward;
    if (!forward) summaries.reverse();
    const next = summaries.find(isAhead) ?? summaries[0];
    if (!next) return;
    location.replace("#" + next.id);
    next.scrollIntoView();
    reveal();
  }
  addEventListener("hashchange", reveal);
  addEventListener("keydown", (event) => {
    if (["n", "p"].includes(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      step([...document.querySelectorAll(".note.bad")], event.key === "n");
    }
  });
  for (const count of document.querySelectorAll("[data-status]")) {
    count.addEventListener("click", (event) => {
      event.preventDefault();
      const hasStatus = (note) => note.querySelector("b").textContent === count.dataset.status;
      step([...document.querySelectorAll(".note")].filter(hasStatus), true);
    });
  }
})();
