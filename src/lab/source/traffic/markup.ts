/**
 * Spells a line of HTML in one way, so that two lines are equal if a browser reads them alike: `&#34;` and `&quot;` are
 * one character, and only what would change the markup stays escaped. Checks get a copy of this function's source, so
 * it may use nothing outside itself.
 */
export function plainMarkup(line: string): string {
  const named: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
  return line.replace(/<[a-z/!](?:"[^"]*"|[^>])*>?|<?[^<]*/gi, (part) => {
    const isTag = /^<[a-z/!]/i.test(part);
    const escaped = isTag ? (part.includes("='") ? `&"'` : '&"') : '&<';
    return part.replace(
      /&(?:(amp|lt|gt|quot|apos)|#(\d{1,4})|#x([\da-f]{1,4}));|&|^</gi,
      (found, name?: string, decimal?: string, hex?: string) => {
        if (isTag && found === '<') return found;
        const code = Number(decimal ?? `0x${hex}`);
        const sign = name ? named[name.toLowerCase()] : code >= 32 ? String.fromCharCode(code) : found;
        return sign && escaped.includes(sign)
          ? `&${Object.keys(named).find((key) => named[key] === sign)};`
          : (sign ?? found);
      },
    );
  });
}
