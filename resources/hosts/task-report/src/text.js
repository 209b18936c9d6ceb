/** The form in which text is compared: no accents, no capitals. */
export function fold(text) {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

export function searchTerms(text) {
  return fold(text).split(/\s+/).filter(Boolean);
}

export function compareText(a, b) {
  return a.localeCompare(b, 'en', { sensitivity: 'base', numeric: true });
}
