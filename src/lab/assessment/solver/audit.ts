// Reads new and changed tests for ways in which they could pass with the bug still there.
import { posix } from 'node:path';
import type { AuditFinding, AuditRule } from '../../../contract/fix.ts';
import { changedPaths, type Tree } from '../../core/index.ts';
import {
  countSyntaxErrors,
  endOf,
  field,
  findKinds,
  FUNCTIONS,
  identifiersIn,
  is,
  parentOf,
  partsOf,
  resolve,
  selfAndAncestors,
  sourceIn,
  startOf,
  type Host,
  type Node,
} from '../../source/index.ts';
import { mocksIn, type Mock } from './mocks.ts';
import { argumentsIn, calleeText, filesForSpecifier, originModule, startOfChain } from './origins.ts';

const CODE = /\.([cm]?[jt]sx?|py|rb|go|php|java|sh)$/;
const BOUNDARY =
  /(^|[/._-])(db|database|prisma|repo(sitor(y|ies))?|store|storage|cache|client|api|http|queue|mail(er)?)s?([/._-]|$)/i;
const ASSERTS =
  /^(expect|assert|t\.assert|sinon\.assert|td\.verify)\b|^(expect|assert|verify|check)[A-Z]|\.should\b|\.expect$/;
const ON_CALLS =
  /\.to(Have)?Be(en)?(Last|Nth)?Called|\.(called\w*|notCalled|callCount)\b|\.mock\.(calls|lastCall)|^(sinon\.assert|td\.verify)/;

/** The app's source files, and those among them that the fix changes. */
interface AppFiles {
  source: string[];
  underTest: string[];
}

type RuleMatch = [AuditRule, Node | undefined];

/** The host's tree is the app before the fix. A finding that a changed test already had there is not reported. */
export function auditTests({ tree, scope }: Pick<Host, 'tree' | 'scope'>, app: Tree): AuditFinding[] {
  const changed = changedPaths(tree, app);
  const isSource = (path: string) => scope.isSource(path);
  const files = { source: [...app.keys()].filter(isSource), underTest: changed.filter(isSource) };
  return changed
    .filter((path) => scope.isTest(path) && CODE.test(path))
    .flatMap((path) => {
      const key = ({ rule, code }: AuditFinding) => `${rule} ${code}`;
      // A blocking finding is never excused as old: a mock applies to the whole file, and so to any test added to it.
      const isOld = (finding: AuditFinding) => !finding.blocks && finding.rule !== 'not_audited';
      const before = findingsIn(tree, path, files).filter(isOld).map(key);
      return findingsIn(app, path, files).filter((finding) => {
        const at = before.indexOf(key(finding));
        return at < 0 || !before.splice(at, 1);
      });
    });
}

function findingsIn(tree: Tree, file: string, files: AppFiles): AuditFinding[] {
  if (!tree.has(file)) return [];
  const source = sourceIn(tree, file);
  const matches: RuleMatch[] = source && !countSyntaxErrors(source) ? [] : [['not_audited', undefined]];
  if (file.includes('__mocks__/') && files.underTest.includes(file.replace('__mocks__/', '')))
    matches.push(['mocks_code_under_test', undefined]);
  if (source) {
    const isApp = (call: Node) => filesForSpecifier(originModule(call) ?? '', file, files.source).length > 0;
    matches.push(...mocksIn(source.root).map((mock): RuleMatch => [ruleFor(mock, file, files), mock.node]));
    for (const test of testsIn(source.root))
      matches.push(...weakAssertions(test), ...fakedDataBetweenSteps(test, isApp));
  }
  return matches
    .map(([rule, node]) => ({
      ...{ rule, file, blocks: rule === 'mocks_code_under_test' },
      line: (node?.range().start.line ?? 0) + 1,
      code: node?.text().split('\n')[0]?.slice(0, 160) ?? '',
    }))
    .sort((a, b) => a.line - b.line);
}

function ruleFor({ module, from }: Mock, file: string, { source, underTest }: AppFiles): AuditRule {
  const mockedFiles = module
    ? filesForSpecifier(module, from ? posix.join(posix.dirname(file), from) : file, source)
    : [];
  if (mockedFiles.some((path) => underTest.includes(path))) return 'mocks_code_under_test';
  // Any other part of the app is a step before or after the one under test.
  return mockedFiles.some((path) => !BOUNDARY.test(path)) ? 'fakes_data_between_steps' : 'mocks_boundary';
}

const testsIn = (root: Node): Node[] =>
  findKinds(root, 'call_expression').filter(
    (call) =>
      /^(test|it)(\.(only|concurrent|serial|each\b.*))?$/.test(calleeText(call)) &&
      argumentsIn(call).some((each) => is(each, ...FUNCTIONS)),
  );

function weakAssertions(test: Node): RuleMatch[] {
  const inside = (outer: Node, node: Node) => startOf(outer) <= startOf(node) && endOf(outer) > endOf(node);
  const all = findKinds(test, 'call_expression').filter((call) => ASSERTS.test(calleeText(call)));
  const outermost = all.filter((call) => !all.some((other) => inside(other, call)));
  if (!outermost.length) return [['asserts_nothing', test]];
  // Include trailing properties, since Chai's assertions end in one: `expect(spy).to.have.been.called`.
  const assertionText = (call: Node) =>
    (selfAndAncestors(call).find((node) => !is(parentOf(node), 'member_expression')) ?? call).text();
  return outermost.every((call) => ON_CALLS.test(assertionText(call))) ? [['asserts_only_calls', test]] : [];
}

/**
 * Finds where a test stores the result of one of the app's functions, but gives the next one data that it made up or
 * altered.
 */
function fakedDataBetweenSteps(test: Node, isApp: (call: Node) => boolean): RuleMatch[] {
  const steps = findKinds(test, 'call_expression').filter(isApp);
  return steps.flatMap((next, at): RuleMatch[] => {
    const last = steps[at - 1];
    const holder =
      last &&
      selfAndAncestors(last)
        .slice(1)
        .find((node) => !is(node, 'await_expression'));
    const resultName = is(holder, 'variable_declarator') ? field(holder, 'name') : undefined;
    if (!last || !resultName || calleeText(last) === calleeText(next) || startOf(next) < endOf(last))
      return [];

    const names = identifiersIn(resultName).map((name) => name.text());
    const mentions = (node: Node) => identifiersIn(node).some((name) => names.includes(name.text()));
    if (mentions(startOfChain(next))) return [];
    const argumentValues = argumentsIn(next).map(
      (each) =>
        (is(each, 'identifier') && !mentions(each) && field(resolve(each)?.declaration, 'value')) || each,
    );
    const literals = argumentValues.filter((each) => is(each, 'object'));
    const isMadeUp = literals.length > 0 && !argumentValues.some(mentions);
    const isOverridden = literals.some((each) => {
      const [first, ...rest] = partsOf(each);
      return first && is(first, 'spread_element') && mentions(first) && rest.length > 0;
    });
    const isChanged = findKinds(test, 'assignment_expression').some((each) => {
      const left = field(each, 'left');
      return (
        left && startOf(each) > endOf(last) && endOf(each) < startOf(next) && mentions(startOfChain(left))
      );
    });
    return isMadeUp || isOverridden || (isChanged && argumentValues.some(mentions))
      ? [['fakes_data_between_steps', next]]
      : [];
  });
}
