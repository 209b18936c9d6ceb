import { htmlPage, tag, VERSION, type Markup, type MarkupPart } from '../../../core/index.ts';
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
  const framed = tag`<header><nav aria-label="Site">${links}
<span class="mode ${reveal ? 'badge warn' : 'soft'}">Bugs, fixes and checks are ${reveal ? 'shown' : 'left out'}</span>
</nav></header>
<main>${body}</main>
<footer>Written by Bugwalk ${VERSION}. Times are in UTC.</footer>`;
  return htmlPage({ title, style: STYLE, script, noindex: reveal }, framed);
}

export const dateText = (at: number): string => new Date(at).toISOString().slice(0, 16).replace('T', ' ');

/** A placeholder for a part of a page that has nothing to show. */
export const absent = (why: MarkupPart): Markup => tag`<p class="absent">${why}</p>`;
