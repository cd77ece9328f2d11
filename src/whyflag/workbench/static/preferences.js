// Runs before the first paint, so that a blurred post is never seen for a moment.
for (const name of ["theme", "blur"]) {
  try {
    const value = localStorage.getItem(name);
    if (value) document.documentElement.dataset[name] = value;
  } catch {
    // Storage is switched off: the choice lasts for one page.
  }
}
