// Finds what a test file mocks, with Jest, Vitest, node:test, Sinon, testdouble, Playwright or a plain assignment.
import {
  field,
  findKinds,
  FUNCTIONS,
  is,
  parentOf,
  partsOf,
  resolve,
  usesOf,
  type Node,
} from '../../source/index.ts';
import { argumentsIn, calleeText, originModule, specifierIn } from './origins.ts';

/** `module` is a specifier, relative to `from` if that is given. Without `module`, the mock replaces the network. */
export interface Mock {
  node: Node;
  module?: string;
  from?: string;
}

const MOCKS_MODULE =
  /^(jest|vi)\.(mock|doMock|setMock|unstable_mockModule)$|\bmock\.module$|^(td\.replace|quibble|mockRequire)/;
const MOCKS_MEMBER = /\.(stub|replace|replaceGetter|replaceProperty)$|^(sinon|sandbox)\.mock$/;
const MOCKS_NETWORK = /^(nock|setupServer|setupWorker|fetchMock\.\w+|\w+\.routeFromHAR)$|\.fulfill$/;
const SETS_FAKE_RESULT = /^mock(Implementation|ReturnValue|ResolvedValue|RejectedValue)/;

export function mocksIn(root: Node): Mock[] {
  return [
    ...findKinds(root, 'call_expression').flatMap(mocksByCall),
    ...findKinds(root, 'assignment_expression').flatMap(mocksByAssignment),
  ];
}

function mocksByCall(node: Node): Mock[] {
  const callee = calleeText(node);
  const [first, second, third] = argumentsIn(node);
  const specifier = specifierIn(first);
  // Vitest's `{ spy: true }` keeps the real code.
  if (MOCKS_MODULE.test(callee) && specifier)
    return /^\{\s*spy:\s*true/.test(second?.text() ?? '') ? [] : [{ node, module: specifier }];
  if (/^(proxyquire|esmock)\b/.test(callee) && specifier) {
    const from = callee.startsWith('proxyquire') ? specifier : undefined;
    return partsOf(second).map((pair) => ({
      node,
      from,
      module: specifierIn(field(pair, 'key')) ?? field(pair, 'key')?.text(),
    }));
  }
  if (MOCKS_NETWORK.test(callee) || (callee.endsWith('.stubGlobal') && specifier === 'fetch'))
    return [{ node }];

  const replaces =
    MOCKS_MEMBER.test(callee) ||
    (/\bmock\.(method|getter)$/.test(callee) && !!third) ||
    (callee.endsWith('.spyOn') && hasFakeResult(node));
  if (!replaces || !first) return [];
  const module = originModule(first);
  return module ? [{ node, module }] : specifierIn(second) === 'fetch' ? [{ node }] : [];
}

/** Whether a spy is given a fake result. Without one, it still runs the real code. */
function hasFakeResult(spy: Node): boolean {
  const name = is(parentOf(spy), 'variable_declarator') ? field(parentOf(spy), 'name') : undefined;
  const binding = name && resolve(name);
  return [spy, ...(binding ? usesOf(binding) : [])].some((use) =>
    SETS_FAKE_RESULT.test(field(parentOf(use), 'property')?.text() ?? ''),
  );
}

function mocksByAssignment(node: Node): Mock[] {
  const [left, right] = [field(node, 'left'), field(node, 'right')];
  if (!left || !right || !is(left, 'member_expression')) return [];
  if (/^(globalThis|global|window)\.fetch$/.test(left.text())) return [{ node }];
  const isFunction =
    is(right, ...FUNCTIONS) || /^(jest\.fn|vi\.fn|sinon\.|(\w+\.)?mock\.fn)/.test(right.text());
  const module = isFunction ? originModule(left) : undefined;
  return module ? [{ node, module }] : [];
}
