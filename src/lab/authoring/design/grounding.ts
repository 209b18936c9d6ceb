// Checks that the routes, files and functions that a spec names exist in its host.
import { decodeText, readCode, someOf, wholeWordPattern } from '../../core/index.ts';
import { closest, routesOfHost, stepOf, type Host, type Step } from '../../source/index.ts';

const ROUTE = /^(GET|POST|PUT|PATCH|DELETE) +(\/\S*)$/;
const CODE_LOCATION = /^([^\s:]+\.\w+)(?::(\d+))?(?:: +([\w$]+))?$/;
const PARAMETER = /^([:{[<]|\d+$)/;

const pathSegments = ({ path }: Step) => path.map((segment) => segment as string).filter(Boolean);

function matchesRoute(named: string, route: string): boolean {
  const [a = [], b = []] = [named, route].map((text) => {
    const [method = '', url = ''] = text.split(/ +/);
    return [method, ...pathSegments(stepOf(method, url))];
  });
  const same = (segment: string, other = '') =>
    segment === other || (PARAMETER.test(segment) && PARAMETER.test(other));
  return a.length === b.length && a.every((segment, index) => same(segment, b[index]));
}

/**
 * Returns a message for each route, file, line or function in `where` that the host lacks. Other entries are prose, and
 * are ignored.
 */
export function missingFromHost(where: string[], host: Host): string[] {
  const routes = routesOfHost(host);
  return where.flatMap((entry) => {
    if (ROUTE.test(entry))
      return routes.some((route) => matchesRoute(entry, route))
        ? []
        : `The app has no route ${entry}. It has ${someOf(closest(entry, routes), 5) || 'none that could be found'}.`;
    const [, file, line, name] = CODE_LOCATION.exec(entry) ?? [];
    if (!file) return [];
    const bytes = host.scope.isSource(file) ? host.tree.get(file)?.bytes : undefined;
    if (!bytes) return `The app has no source file ${file}.`;
    const text = decodeText(bytes);
    if (Number(line) > text.split('\n').length) return `${file} has no line ${line}.`;
    const code = readCode(file, text);
    const isDeclared =
      !name ||
      code?.bindings.some((each) => each.name === name && /function|variable/.test(each.kind)) ||
      new RegExp(`${wholeWordPattern(name)} ?[:=] ?(async|function|\\()`).test(code?.bare ?? text);
    return isDeclared ? [] : `${file} declares no function ${name}.`;
  });
}

export const isRouteOrLocation = (entry: string): boolean => ROUTE.test(entry) || CODE_LOCATION.test(entry);
