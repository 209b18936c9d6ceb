import { createHash } from 'node:crypto';
import { VERSION } from '../../../core/index.ts';
import { tag, type Markup, type MarkupPart } from '../../bundle/index.ts';
import { STYLE } from './style.ts';

export interface SiteFrame {
  title: string;
  /** The top bar's links. */
  links: MarkupPart;
  reveal: boolean;
  /** The page's only script. The page reads well without it. */
  script: string;
}

/** A whole page, which loads nothing. */
export function page({ title, links, reveal, script }: SiteFrame, body: Markup): string {
  const digest = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${digest}'; base-uri 'none'; form-action 'none'`;
  return tag`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${reveal ? tag`<meta name="robots" content="noindex">` : ''}
<title>${title}</title>
<style>${{ markup: STYLE }}</style>
</head>
<body>
<header><nav aria-label="Site">${links}
<span class="mode ${reveal ? 'badge warn' : 'soft'}">Bugs, fixes and checks are ${reveal ? 'shown' : 'left out'}</span>
</nav></header>
<main>${body}</main>
<footer>Written by Bugwalk ${VERSION}. Times are in UTC.</footer>
<script>${{ markup: script }}</script>
</body>
</html>
`.markup;
}

export const dateText = (at: number): string => new Date(at).toISOString().slice(0, 16).replace('T', ' ');

/** Stands where a part of a page has nothing to show. */
export const absent = (why: MarkupPart): Markup => tag`<p class="absent">${why}</p>`;
