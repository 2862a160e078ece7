// What this browser remembers. Where it refuses to store anything, a choice lasts as long as the page.

/** @type {Map<string, string>} */
const chosen = new Map();

/** @param {'theme' | 'namespace'} key */
export function recall(key) {
  try {
    return chosen.get(key) ?? localStorage.getItem(`regatta.${key}`) ?? '';
  } catch {
    return '';
  }
}

/** @param {'theme' | 'namespace'} key @param {string} value */
export function remember(key, value) {
  chosen.set(key, value);
  try {
    localStorage.setItem(`regatta.${key}`, value);
  } catch {
    // It is in chosen.
  }
}
