import { XMLParser } from 'fast-xml-parser';
import { decodeText } from '../base/text.ts';
import { failureOutcome, type Report } from './report.ts';

type XmlNode = Record<string, unknown>;
interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

/** Names that runners give every suite or class, and that so say nothing. */
const FILLERS = new Set(['', 'test', 'pytest', 'Mocha Tests']);

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  commentPropName: '#comment',
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  processEntities: { maxTotalExpansions: Infinity, maxExpandedLength: Infinity },
});

/** Reads JUnit XML as node:test, Vitest, Mocha, pytest and others write it. Throws if it is not whole. */
export function readJunit(bytes: Buffer, isFile: (name: string) => boolean): Report {
  // Test output often brings control characters, which XML forbids.
  // eslint-disable-next-line no-control-regex
  const xml = decodeText(bytes).replace(/[\u0000-\u0008\u000b-\u001f]/g, '\ufffd');
  if (xml.slice(0, xml.search(/<testsuite/)).includes('<!ENTITY')) throw new Error('it defines XML entities');
  const report: Report = { entries: [], faults: [] };

  function visit(element: Element, parents: string[], inheritedFile?: string): void {
    const { name = '', classname = '', file = inheritedFile } = element.attributes;
    if (element.tag !== 'testcase') {
      const below = element.tag === 'testsuite' ? [...parents, name] : parents;
      return element.children.forEach((child) => visit(child, below, file));
    }
    const names = [...new Set([...parents, classname])];
    const failure = element.children.find(({ tag }) => tag === 'failure' || tag === 'error');
    const skipped = element.children.find(({ tag }) => tag === 'skipped');
    const headline = `${failure?.attributes.type} ${failure?.attributes.message ?? failure?.text.split('\n')[0]}`;
    // A to-do test of node:test is marked skipped even when it fails.
    const fails = failure && skipped?.attributes.type !== 'todo';
    report.entries.push({
      file: file ?? names.find(isFile) ?? '',
      path: names.filter((part) => !FILLERS.has(part) && !isFile(part)),
      title: name,
      outcome: fails ? failureOutcome(headline) : skipped ? 'skipped' : 'passed',
      message: failure && (failure.attributes.message ?? failure.text),
    });
  }

  const roots = elementsOf(parser.parse(xml, true) as XmlNode[]);
  roots.forEach((root) => visit(root, []));

  // node:test writes a test that has subtests as a suite, and drops a failure of its own. Its count keeps it.
  const counted = roots
    .flatMap((root) => root.children)
    .some(({ tag, text }) => tag === '#comment' && /^ (fail|cancelled) [1-9]/.test(text));
  if (counted && !report.entries.some(({ outcome }) => outcome === 'failed' || outcome === 'timedOut')) {
    report.faults.push('a test fails outside its subtests');
  }
  return report;
}

function elementsOf(nodes: XmlNode[]): Element[] {
  return nodes.flatMap((node) => {
    const tag = Object.keys(node).find((key) => key !== ':@') ?? '';
    if (tag === '#text') return [];
    const inside = node[tag] as XmlNode[];
    const text = inside.map((child) => (typeof child['#text'] === 'string' ? child['#text'] : '')).join('');
    return {
      tag,
      attributes: (node[':@'] ?? {}) as Element['attributes'],
      children: elementsOf(inside),
      text,
    };
  });
}
