// The buttons that copy the text before them.

const CONFIRMATION_MILLISECONDS = 2000;

/**
 * Returns whether the text was copied. If not, it stays selected for the reader to copy.
 * @param {HTMLElement} source
 */
async function copyElementText(source) {
  getSelection()?.selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.innerText);
    return true;
  } catch {
    // The Clipboard API is missing on plain HTTP, and may be denied elsewhere.
    return document.execCommand("copy");
  }
}

export function bindCopyButtons() {
  for (const button of document.querySelectorAll(".copyable > button")) {
    const source = button.previousElementSibling;
    if (!(source instanceof HTMLElement)) continue;
    button.addEventListener("click", async () => {
      button.textContent = (await copyElementText(source)) ? "Copied" : "Selected";
      setTimeout(() => (button.textContent = "Copy"), CONFIRMATION_MILLISECONDS);
    });
  }
}
