/** Quotes untrusted text as a CSV cell. A spreadsheet would evaluate a cell that starts like a formula. */
export function textCell(text: string | null): string {
  const line = (text ?? '').replace(/\p{Cc}+/gu, ' ');
  // Where the list separator is a semicolon, one starts a new cell even inside these quotes.
  const inert = line.replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  // A job's id such as 12e4567890123456 would be read as a number, and lose digits.
  return `"${(/^\d+e\d+$|^\d{16,}$/.test(inert) ? `'${inert}` : inert).replaceAll('"', '""')}"`;
}
