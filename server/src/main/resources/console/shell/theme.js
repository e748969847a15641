const THEMES = ["auto", "light", "dark"];

/** @returns {string} */
export function currentTheme() {
  return THEMES.find((theme) => theme === localStorage.getItem("theme")) ?? "auto";
}

export function applyTheme() {
  document.documentElement.dataset.theme = currentTheme();
}

export function nextTheme() {
  localStorage.setItem("theme", THEMES[THEMES.indexOf(currentTheme()) + 1] ?? "auto");
  applyTheme();
}
