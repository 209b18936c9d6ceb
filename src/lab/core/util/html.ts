// HTML for the pages that Bugwalk writes to files. Each page is self-contained, and its policy lets it load nothing.
import { createHash } from 'node:crypto';

/** HTML that is already escaped. */
export interface Markup {
  markup: string;
}
export type MarkupPart = string | number | Markup | MarkupPart[];

/** A template tag that escapes every value but `Markup`. It is not named `html`, which Prettier would reformat. */
export const tag = (strings: TemplateStringsArray, ...parts: MarkupPart[]): Markup => ({
  markup: String.raw({ raw: strings }, ...parts.map(escapeHtml)),
});

function escapeHtml(part: MarkupPart): string {
  if (Array.isArray(part)) return part.map(escapeHtml).join('');
  if (typeof part === 'object') return part.markup;
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

interface PageOptions {
  title: string;
  /** CSS, which is not escaped. */
  style: string;
  /** JavaScript, which is not escaped. The page's policy allows this script and no other. */
  script?: string;
  /** Asks search engines to leave the page out. */
  noindex?: boolean;
}

function contentSecurityPolicy(script: string | undefined): string {
  const policy = "default-src 'none'; style-src 'unsafe-inline'";
  if (script === undefined) return policy;
  const digest = createHash('sha256').update(script).digest('base64');
  return `${policy}; script-src 'sha256-${digest}'; base-uri 'none'; form-action 'none'`;
}

/** A whole document. */
export const htmlPage = ({ title, style, script, noindex }: PageOptions, body: Markup): string =>
  tag`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${{ markup: contentSecurityPolicy(script) }}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${noindex ? tag`<meta name="robots" content="noindex">\n` : ''}<title>${title}</title>
<style>${{ markup: style }}</style>
</head>
<body>
${body}
${script === undefined ? '' : { markup: `<script>${script}</script>\n` }}</body>
</html>
`.markup;
