// Not a module, so that it runs before the page is painted.
const chosen = localStorage.getItem("onetruth-theme");
if (chosen) document.documentElement.dataset.theme = chosen;
