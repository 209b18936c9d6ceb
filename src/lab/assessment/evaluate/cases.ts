// Builds the description of each case that an evaluation stores.
import { basename } from 'node:path';
import type { EvaluatedCase } from '../../../contract/evaluation.ts';
import { readJobSpend } from '../../agents/index.ts';
import { changedPaths, type Store } from '../../core/index.ts';
import { tasksOf, type Task, type TaskOptions } from '../../proof/index.ts';
import { findSites, loadShapes, plant, shapesFolder, type Shape } from '../../source/index.ts';

export async function describeCases(
  store: Store,
  references: string[],
  options: TaskOptions,
  warn: (text: string) => void,
): Promise<EvaluatedCase[]> {
  const shapes = await loadShapes([shapesFolder(store.dir)]);
  const readSpend = (job: string) => readJobSpend(store, job);
  return (await tasksOf({ ...store, readSpend }, references, options)).map((task) => {
    const { id, name, kase, dir, caseDir, warnings } = task;
    for (const warning of warnings) warn(`${name}: ${warning}`);
    const shape = findPlantingShape(task, shapes) ?? kase.file.kind ?? 'other';
    return { id, name, title: kase.file.title, shape, export: basename(dir), dir: caseDir };
  });
}

/** An export does not name its shape, so this searches for a shape that plants exactly the same bug. */
function findPlantingShape({ contents: { clean, buggy }, host }: Task, shapes: Shape[]): string | undefined {
  const changed = changedPaths(clean, buggy);
  const buggyText = changed.map((path) => buggy.get(path)?.bytes.toString() ?? '').join('\n');
  return findSites(clean, (path) => changed.includes(path), shapes).find((site) => {
    const planted =
      buggyText.includes(site.wrong) && plant(clean, [site], (path) => host.scope.isSource(path));
    return planted && !changedPaths(planted, buggy).length;
  })?.shape;
}
