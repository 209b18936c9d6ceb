import { XMLParser } from 'fast-xml-parser';
import { clipped, countOf, InputError, messageOf, plural, withoutBom } from '../../core/index.ts';
import { failureOutcome, type Report } from './report.ts';

type XmlNode = Record<string, unknown>;
interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

/** Default names that runners give every suite or class. They identify nothing. */
const DEFAULT_NAMES = new Set(['', 'test', 'pytest', 'Mocha Tests']);

/** The last two mark a test that passed only on a retry. */
const FAILURE_TAGS = new Set(['failure', 'error', 'flakyFailure', 'flakyError']);

const MAX_TAGS = 1_000_000;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  commentPropName: '#comment',
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  // Escapes are unlimited, and an entity that the report defines for itself is refused: it could grow without end.
  processEntities: { maxTotalExpansions: Infinity, maxExpandedLength: Infinity, maxEntitySize: 1 },
});

/** Reads JUnit XML as node:test, Vitest, Mocha, pytest and others write it. Throws if the report is cut short or damaged. */
export function readJunit(bytes: Buffer, isFile: (name: string) => boolean): Report {
  if (countOf(bytes, '<') > MAX_TAGS) throw new InputError(`The report holds over ${MAX_TAGS} tags.`);
  // Test output often brings control characters, which XML forbids, and bytes that are not UTF-8. Neither
  // may change how the names beside them are read.
  const xml = withoutBom(bytes)
    .toString()
    // eslint-disable-next-line no-control-regex
    .replace(/[\u0000-\u0008\u000b\u000c\u000e-\u001f]/g, '\ufffd');
  const report: Report = { entries: [], faults: [] };

  function visit(element: Element, parents: string[], inheritedFile?: string): void {
    const { classname = '', file = inheritedFile } = element.attributes;
    // node:test escapes a quote twice.
    const name = (element.attributes.name ?? '').replaceAll('&quot;', '"');
    if (FAILURE_TAGS.has(element.tag)) return void report.faults.push('an error outside any test');
    // No runner writes text here. Stray bytes are what an interrupted write leaves in place of a failure.
    if (/^test(case|suites?)$/.test(element.tag) && element.text.includes('\ufffd'))
      throw new InputError('The report is damaged: it has stray bytes between its tags.');
    if (element.tag !== 'testcase') {
      const path = element.tag === 'testsuite' ? [...parents, name] : parents;
      return element.children.forEach((child) => visit(child, path, file));
    }
    const names = [...new Set([...parents, classname])];
    const failure = element.children.find(({ tag }) => FAILURE_TAGS.has(tag));
    const skipped = element.children.find(({ tag }) => tag === 'skipped');
    const headline = `${failure?.attributes.type} ${failure?.attributes.message ?? failure?.text.split('\n')[0]}`;
    // A to-do test of node:test is marked skipped even when it fails.
    const fails = failure && skipped?.attributes.type !== 'todo';
    report.entries.push({
      // Only some versions of node:test name the file, and a baseline must hold on the others too.
      file: classname === 'test' && !isFile(name) ? '' : (file ?? names.find(isFile) ?? ''),
      path: names.filter((part) => !DEFAULT_NAMES.has(part) && !isFile(part)),
      title: name,
      outcome: fails ? failureOutcome(headline) : skipped ? 'skipped' : 'passed',
      message: failure && (failure.attributes.message ?? failure.text),
    });
  }

  const roots = toElements(parseXml(xml));
  roots.forEach((root) => visit(root, []));
  report.faults.push(...roots.flatMap(failedParents));
  return report;
}

/**
 * node:test writes a test that has subtests as a suite, and drops that test's own failure. Only the counts at
 * the end include it. Those counts cover tests but not `describe` blocks, and the XML writes those two alike.
 */
function failedParents(root: Element): string[] {
  const comments = root.children.filter(({ tag }) => tag === '#comment').map(({ text }) => text);
  const count = (name: string) =>
    Number(comments.findLast((text) => text.startsWith(` ${name} `))?.slice(name.length + 1) ?? 0);
  const failedLeaves = (element: Element) => descendants(element, 'testcase').filter(isCountedFailure).length;

  const parents = count('fail') + count('cancelled') - failedLeaves(root);
  const withFailedLeaf = descendants(root, 'testsuite').filter(failedLeaves).length;
  if (parents > withFailedLeaf)
    return [`${plural(parents - withFailedLeaf, 'test')} failed outside any subtest`];
  const unsure = parents - Math.max(0, withFailedLeaf - count('suites'));
  return unsure > 0 ? [`${plural(unsure, 'test')} with subtests failed`] : [];
}

function descendants({ children }: Element, tag: string, found: Element[] = []): Element[] {
  for (const child of children) {
    if (child.tag === tag) found.push(child);
    descendants(child, tag, found);
  }
  return found;
}

const isCountedFailure = (test: Element) =>
  descendants(test, 'failure').length && !descendants(test, 'skipped').length;

function parseXml(xml: string): XmlNode[] {
  try {
    return parser.parse(xml, true) as XmlNode[];
  } catch (error) {
    throw new InputError(`The report is refused as XML: ${clipped(messageOf(error), 150)}`);
  }
}

function toElements(nodes: XmlNode[]): Element[] {
  return nodes.flatMap((node) => {
    const tag = Object.keys(node).find((key) => key !== ':@') ?? '';
    if (tag === '#text') return [];
    const inside = node[tag] as XmlNode[];
    const text = inside.map((child) => (typeof child['#text'] === 'string' ? child['#text'] : '')).join('');
    return {
      tag,
      attributes: (node[':@'] ?? {}) as Element['attributes'],
      children: toElements(inside),
      text,
    };
  });
}
