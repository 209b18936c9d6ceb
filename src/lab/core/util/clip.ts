/** Shortens a text to about `maxLength` characters by leaving out its middle. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const half = Math.floor(maxLength / 2);
  const shortened = `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(text.length - half)}`;
  // A cut through an emoji leaves a lone surrogate, which some servers refuse. The Buffer replaces it.
  return shortened.length < text.length ? Buffer.from(shortened).toString() : text;
}
