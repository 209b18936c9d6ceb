import { filterTree } from '../../core/index.ts';
import { findGetRoutes } from '../detect/routes.ts';
import type { Host } from '../host/host.ts';
import { namedRequests } from './named.ts';
import { stepOf } from './script.ts';

/** `GET /api/tasks/:id`, for each route that the source declares or the docs name. */
export function routesOfHost({ tree, scope }: Host): string[] {
  const steps = [
    ...namedRequests(tree, (path) => scope.isSource(path)).map(({ step }) => step),
    ...findGetRoutes(filterTree(tree, (path) => scope.isSource(path))).map((path) => stepOf('GET', path)),
  ];
  return [
    ...new Set(steps.map((step) => `${step.method} /${(step.path as string[]).filter(Boolean).join('/')}`)),
  ];
}
