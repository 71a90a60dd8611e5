// The screens are made by the server, and work as plain links and forms. This loads them in place, gives them keys,
// and keeps what has been typed.
(() => {
  const POLL_MS = 700;
  const NOTICE_MS = 4000;
  const FITS = 0.7; // of the window, for a passage to be shown whole beside its note
  const DRAFTED = ["points", "comment", "finding"];
  const $ = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isField = (element) => element?.matches("input, textarea, select");
  let pollTimer, noticeTimer, firstLine;

  // One act at a time, each on the screen that the one before it brought.
  let turns = Promise.resolve();
  let pending = 0;
  function inTurn(act) {
    pending++;
    turns = turns
      .then(act)
      .catch(() => say("The server does not answer, so that was not saved. Is `regretproof review` still running?", true))
      .finally(() => pending--);
  }

  function say(text, isFault = false) {
    const notice = $("#notice");
    notice.textContent = text;
    notice.className = isFault ? "bad" : "";
    clearTimeout(noticeTimer);
    if (text && !isFault) noticeTimer = setTimeout(() => (notice.textContent = ""), NOTICE_MS);
  }

  async function load(address, request = {}, isHistory = false) {
    const before = new Map(textFields().map((field) => [field, field.value]));
    const response = await fetch(address, request);
    const text = await response.text();
    if (!response.ok) {
      if (response.status === 409) await load(location.href);
      return say(text, true);
    }
    request.onSuccess?.();
    const page = new DOMParser().parseFromString(text, "text/html");
    const isSameScreen = new URL(response.url).pathname === shownPath;
    if (!isHistory) history[isSameScreen ? "replaceState" : "pushState"](null, "", response.url);
    swap(page, isSameScreen, textFields().filter((field) => field.value !== before.get(field)));
  }

  let shownPath = location.pathname;
  const textFields = () => all("#screen :is(input:not([type]), textarea)");
  function swap(page, isSameScreen, typedMeanwhile) {
    const scrolled = all("#work, #side").map((pane) => [pane.id, pane.scrollTop]);
    const folds = all("details[id]").map((fold) => [fold.id, fold.open]);
    const typing = textFields().find((field) => field === document.activeElement);
    const screen = page.querySelector("#screen");
    document.title = page.title;
    shownPath = location.pathname;
    $("#screen").replaceWith(screen);
    for (const [id, isOpen] of folds) document.getElementById(id)?.toggleAttribute("open", isOpen);
    start(isSameScreen);
    for (const [id, top] of isSameScreen ? scrolled : []) document.getElementById(id)?.scrollTo(0, top);
    // Somebody who types ahead keeps their text, and their next letters are not taken for keys.
    const successor = (old) => textFields().find((field) => field.name === old?.name);
    for (const old of typedMeanwhile.filter(successor)) {
      successor(old).value = old.value;
      successor(old).dispatchEvent(new Event("input", { bubbles: true }));
    }
    successor(typing)?.focus();
    successor(typing)?.setSelectionRange(typing.selectionStart, typing.selectionEnd);
  }

  function start(isSameScreen) {
    restoreDraft();
    showTurns();
    firstLine = null;
    showPicked();
    $("#work")?.setAttribute("tabindex", "-1");
    $("#work")?.focus({ preventScroll: true });
    if (!isSameScreen) {
      scrollTo(0, 0);
      look(stepsToLookAt()[0] ?? $("[data-look]"));
    }
    say($("#notice").textContent);
    clearTimeout(pollTimer);
    if ($("[data-poll]")) pollTimer = setTimeout(poll, POLL_MS);
    const next = $("[data-ready]")?.dataset.ready;
    if (next) fetch(next).catch(() => {});
  }

  function poll() {
    if (isField(document.activeElement)) pollTimer = setTimeout(poll, POLL_MS);
    else inTurn(() => $("[data-poll]") && load(location.href));
  }

  const stepsToLookAt = () => all("#work .note[open]:is(.bad, .warn)");
  let lookedAt;
  function look(element) {
    lookedAt = element;
    const passage = element?.closest(".passage");
    const shown = passage?.offsetHeight < innerHeight * FITS ? passage : element;
    shown?.scrollIntoView({ block: passage ? "center" : "start" });
  }

  // What is typed and not yet accepted waits for the marker to come back to that answer.
  const draftName = () => "draft " + $("#marking").dataset.draft;
  const draft = () => JSON.parse(sessionStorage.getItem(draftName()) ?? "{}");
  function showUnsaved() {
    Object.assign($("#state"), { textContent: "not saved yet", className: "state warn" });
    $("#verb").textContent = "Save";
  }
  function restoreDraft() {
    if (!$("#marking")) return;
    for (const [name, value] of Object.entries(draft())) {
      const field = $("#marking").elements[name];
      if (field && field.value !== value) {
        field.value = value;
        showUnsaved();
      }
    }
  }
  addEventListener("input", async ({ target }) => {
    if (target.form?.id === "marking" && DRAFTED.includes(target.name)) {
      sessionStorage.setItem(draftName(), JSON.stringify({ ...draft(), [target.name]: target.value }));
      showUnsaved();
    }
    if (target.name?.match(/^(lines|file):/)) target.closest("tr").querySelector("[type=radio]:enabled")?.click();
    showPicked();
    if (target.dataset.preview) {
      const text = target.value;
      const query = new URLSearchParams({ text });
      const typeset = /[$\\]/.test(text) ? await (await fetch(`${target.dataset.preview}?${query}`)).text() : "";
      if (target.isConnected && target.value === text) $("#preview").innerHTML = typeset;
    }
  });

  function submit(form, button) {
    const fields = new FormData(form, button);
    const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
    const takesTheDraft = form.id === "marking" && /^(accept|full|group|toggle|add-item|take-back)/.test(button?.value);
    const name = takesTheDraft && draftName();
    return load(form.getAttribute("action"), { method: "POST", body, onSuccess: () => name && sessionStorage.removeItem(name) });
  }
  addEventListener("submit", (event) => {
    event.preventDefault();
    // A second click on a button whose screen has gone would act on an answer that nobody has seen.
    inTurn(() => event.target.isConnected && submit(event.target, event.submitter));
  });

  function press(element) {
    if (!element || element.disabled) return;
    if (isField(element)) {
      element.focus();
      if (element.matches("input")) element.select();
    } else if (element.href) return load(element.href);
    else if (element.form) return submit(element.form, element);
    else element.click();
  }

  addEventListener("keydown", (event) => {
    const { target } = event;
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z" && !isField(target);
    if (event.isComposing || ((event.ctrlKey || event.metaKey || event.altKey) && !isUndo)) return;
    if (isField(target) && event.key === "Escape") return $("#work")?.focus({ preventScroll: true }) ?? target.blur();
    const aliases = { j: "ArrowRight", k: "ArrowLeft", a: "Enter", z: "u" };
    const typed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const key = aliases[typed] ?? typed;
    let selector = `[data-key="${CSS.escape(key)}"]`;
    if (isField(target)) {
      const group = target.closest("[data-enter]");
      if (event.key !== "Enter" || event.shiftKey || !group) return;
      if (group.matches(".item")) {
        const empty = [...group.querySelectorAll("input")].find((each) => !each.value.trim() && each !== target);
        if (empty) return event.preventDefault(), empty.focus();
        selector = `button[value="${CSS.escape(group.querySelector("button").value)}"]`;
      }
      target.blur();
    } else if (event.key === "Enter" && target.matches("a, button, summary")) return;
    if (key === "n") {
      const steps = stepsToLookAt();
      return look(steps[(steps.indexOf(lookedAt) + 1) % steps.length]);
    }
    if (!$(selector) && !(pending && /^(\w|Enter|Arrow(Left|Right))$/.test(key))) return;
    event.preventDefault();
    if (event.repeat && (pending || !key.startsWith("Arrow"))) return; // a key that is held down decides nothing
    if (isField($(selector))) press($(selector));
    else inTurn(() => press($(selector)));
  });

  addEventListener("click", (event) => {
    const { target } = event;
    const link = target.closest("a[href]");
    if (event.detail) target.closest("summary, button, a")?.blur(); // so that Enter still accepts
    if (link?.dataset.step) {
      event.preventDefault();
      look(stepsToLookAt().find((note) => note.querySelector(".where").textContent === `line ${link.dataset.step}`));
    } else if (link?.getAttribute("href").startsWith("#")) {
      event.preventDefault();
      const note = document.getElementById(link.hash.slice(1))?.closest(".note");
      note?.setAttribute("open", "");
      look(note);
    } else if (link && !link.target && !link.hasAttribute("download") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      inTurn(() => load(link.href));
    } else if (target.closest("[data-turn]")) {
      const image = target.closest("h4").nextElementSibling.querySelector("img");
      sessionStorage.setItem(image.src, (+sessionStorage.getItem(image.src) + 1) % 4);
      showTurns();
    } else if (target.closest("[data-line]")) pickLine(target.closest("[data-line]"));
  });
  addEventListener("popstate", () => inTurn(() => load(location.href, {}, true)));

  // A photograph stays turned for the student's other questions.
  function showTurns() {
    for (const image of all(".picture img")) {
      const quarters = +sessionStorage.getItem(image.src);
      image.style.rotate = `${90 * quarters}deg`;
      image.classList.toggle("sideways", quarters % 2 === 1);
    }
  }

  // Reassigning: two clicks give the first and the last line of the chosen question's answer.
  function pickedFields() {
    const row = $("[name=picked]:checked")?.closest("tr");
    return row ? [row.querySelector("select"), row.querySelector("[name^=lines]")] : [];
  }
  function pickLine(line) {
    const [file, lines] = pickedFields();
    if (!lines) return;
    const isSecond = firstLine?.parentNode === line.parentNode;
    const ends = [isSecond ? firstLine : line, line].map((each) => +each.dataset.line).sort((a, b) => a - b);
    file.value = line.parentNode.dataset.file;
    lines.value = ends[0] === ends[1] ? ends[0] : ends.join("-");
    firstLine = isSecond ? null : line;
    showPicked();
  }
  function showPicked() {
    const [file, lines] = pickedFields();
    const ranges = (lines?.value.match(/\d+(\s*-\s*\d+)?/g) ?? []).map((range) => range.split("-").map(Number));
    for (const line of all("[data-line]")) {
      const number = +line.dataset.line;
      const isInRange = ranges.some(([first, last = first]) => first <= number && number <= last);
      line.classList.toggle("picked", line.parentNode.dataset.file === file?.value && (isInRange || !ranges.length));
    }
  }

  start(false);
})();
