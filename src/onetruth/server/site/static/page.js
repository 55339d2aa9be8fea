// What every page gains from scripts. Each works without them.
const all = (selector) => document.querySelectorAll(selector);
const root = document.documentElement;

function offerTheme(button) {
  const isDark = () => (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  const label = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.addEventListener("click", () => {
    localStorage.setItem("onetruth-theme", (root.dataset.theme = isDark() ? "light" : "dark"));
    label();
  });
  label();
  button.hidden = false;
}

function onKey(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && "runs" in event.target.dataset) {
    event.target.form.requestSubmit();
  }
  const isTyping = event.target.closest("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key === "/") {
    event.preventDefault();
    document.getElementById("find")?.select();
  }
  [...all("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase())?.click();
}

// A second press must not decide twice.
function onSubmit(event) {
  const { target: form, submitter: button } = event;
  if (form.ariaBusy === "true") return event.preventDefault();
  if (form.method !== "post" && !form.dataset.busy) return;
  const label = button ? [...button.childNodes] : [];
  form.ariaBusy = "true";
  if (button && form.dataset.busy) button.textContent = form.dataset.busy;
  const restore = () => {
    form.ariaBusy = "false";
    button?.replaceChildren(...label);
  };
  addEventListener("pageshow", restore, { once: true });
}

// A static copy has no server to search.
function sift(list) {
  const box = document.getElementById("find");
  const apply = () => {
    const words = box.value.toLowerCase().split(/\s+/);
    for (const item of list.children) item.hidden = !words.every((word) => item.textContent.toLowerCase().includes(word));
    document.getElementById("count").textContent = `${list.querySelectorAll(":scope > :not([hidden])").length} found`;
  };
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.addEventListener("input", apply);
  apply();
}

// By keyboard a list changes with each arrow, so there the button sends it.
function submitOnChoice(form) {
  let byPointer = false;
  form.addEventListener("pointerdown", () => (byPointer = true));
  form.addEventListener("keydown", () => (byPointer = false));
  form.addEventListener("change", () => byPointer && form.requestSubmit());
}

// On a narrow screen the menu and the tabs scroll sideways.
for (const here of all('nav [aria-current="page"]')) {
  const [own, around] = [here, here.parentElement].map((each) => each.getBoundingClientRect());
  if (own.right > around.right) here.parentElement.scrollLeft += own.right - around.right + 32;
}
all("#theme").forEach(offerTheme);
all("[data-sift]").forEach(sift);
all("[data-instant]").forEach(submitOnChoice);
for (const button of all("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}
document.addEventListener("keydown", onKey);
document.addEventListener("submit", onSubmit);
