// What a test file replaces, with Jest, Vitest, node:test, Sinon, testdouble, Playwright or by hand.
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
import { argumentsIn, calleeOf, moduleOf, specifierIn } from './origins.ts';

/** `module` is a specifier, relative to `from` if that is given. With none, the network is what is replaced. */
export interface Mock {
  node: Node;
  module?: string;
  from?: string;
}

const WHOLE =
  /^(jest|vi)\.(mock|doMock|setMock|unstable_mockModule)$|\bmock\.module$|^(td\.replace|quibble|mockRequire)/;
const MEMBER = /\.(stub|replace|replaceGetter|replaceProperty)$|^(sinon|sandbox)\.mock$/;
const NETWORK = /^(nock|setupServer|setupWorker|fetchMock\.\w+|\w+\.routeFromHAR)$|\.fulfill$/;
const GIVES_ANSWER = /^mock(Implementation|ReturnValue|ResolvedValue|RejectedValue)/;

export function mocksIn(root: Node): Mock[] {
  return [
    ...findKinds(root, 'call_expression').flatMap(mocksBy),
    ...findKinds(root, 'assignment_expression').flatMap(byHand),
  ];
}

function mocksBy(node: Node): Mock[] {
  const callee = calleeOf(node);
  const [first, second, third] = argumentsIn(node);
  const named = specifierIn(first);
  // Vitest's `{ spy: true }` keeps the real code.
  if (WHOLE.test(callee) && named)
    return /^\{\s*spy:\s*true/.test(second?.text() ?? '') ? [] : [{ node, module: named }];
  if (/^(proxyquire|esmock)\b/.test(callee) && named) {
    const from = callee.startsWith('proxyquire') ? named : undefined;
    return partsOf(second).map((pair) => ({
      node,
      from,
      module: specifierIn(field(pair, 'key')) ?? field(pair, 'key')?.text(),
    }));
  }
  if (NETWORK.test(callee) || (callee.endsWith('.stubGlobal') && named === 'fetch')) return [{ node }];

  const replaces =
    MEMBER.test(callee) ||
    (/\bmock\.(method|getter)$/.test(callee) && !!third) ||
    (callee.endsWith('.spyOn') && isGivenAnswer(node));
  if (!replaces || !first) return [];
  const module = moduleOf(first);
  return module ? [{ node, module }] : specifierIn(second) === 'fetch' ? [{ node }] : [];
}

/** A spy alone still runs the real code. */
function isGivenAnswer(spy: Node): boolean {
  const name = is(parentOf(spy), 'variable_declarator') ? field(parentOf(spy), 'name') : undefined;
  const binding = name && resolve(name);
  return [spy, ...(binding ? usesOf(binding) : [])].some((use) =>
    GIVES_ANSWER.test(field(parentOf(use), 'property')?.text() ?? ''),
  );
}

function byHand(node: Node): Mock[] {
  const [left, right] = [field(node, 'left'), field(node, 'right')];
  if (!left || !right || !is(left, 'member_expression')) return [];
  if (/^(globalThis|global|window)\.fetch$/.test(left.text())) return [{ node }];
  const isFunction =
    is(right, ...FUNCTIONS) || /^(jest\.fn|vi\.fn|sinon\.|(\w+\.)?mock\.fn)/.test(right.text());
  const module = isFunction ? moduleOf(left) : undefined;
  return module ? [{ node, module }] : [];
}
