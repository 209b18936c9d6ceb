import { at, codeIn, exists, OUTPUT, testsIn, textOf, textOfAll, unique, captures } from './files.ts';
import { dependenciesOf, packageAt, scriptOf, type Package, type Project } from './packages.ts';
import { isCompile, runScript, splitBuild, stepsOf } from './scripts.ts';
import { frameworkOf } from './servers.ts';
import { lineOf, stepOf, valueOf, type Step } from './shell.ts';
import { outputFolder } from './source.ts';

const keyOf = (step: Step): string => `${step.dir} ${lineOf(step)}`;

/**
 * What must run on each tree: what install hooks compile (the install sees clean code only), the build
 * script if something that runs needs its output, and the steps lifted out of start and the suites.
 */
export function buildSteps(project: Project, used: Package[], running: Step[], lifted: Step[]): Step[] {
  const hooks = used.flatMap((pkg) =>
    ['postinstall', 'prepare'].flatMap((name) => {
      const steps = stepsOf(project, pkg, name).filter(
        (step) => !/^(npm|pnpm|yarn|patch-package)$/.test(step.words[0] ?? ''),
      );
      return splitBuild(steps).build;
    }),
  );
  const done = [...hooks, ...lifted];
  const needy = running.filter(
    (step) =>
      needsOutput(project, step) &&
      !lifted.some((each) => each.dir === step.dir && isCompile(each) && each.words[0] !== 'prisma'),
  );
  const builders = unique([
    ...needy.flatMap((step) => builderOf(project, step.dir) ?? []),
    ...builtLibraries(project, used),
  ]);
  const scripted = builders.flatMap((pkg) => stepsOf(project, pkg, 'build'));
  const inScript = new Set(scripted.map(keyOf));
  const apart = (steps: Step[]) => steps.filter((step) => !inScript.has(keyOf(step)));
  const scripts = builders.some((pkg) => pkg.dir === '.')
    ? builders.filter((pkg) => pkg.dir === '.')
    : builders.toReversed();
  noteDownloads(project, [...done, ...scripted]);

  const steps = [
    ...prismaClients(project, used, [...done, ...scripted]),
    ...apart(hooks),
    ...scripts.map((pkg) => runScript(project, pkg, 'build')),
    ...apart(lifted),
  ];
  return [...new Map(steps.map((step) => [keyOf(step), step])).values()];
}

/** A workspace builds from its top, which knows the order. */
function builderOf(project: Project, dir: string): Package | undefined {
  const [own, top] = [packageAt(project, dir), packageAt(project, '.')];
  return (own?.member ? [top, own] : [own, top]).find((pkg) => scriptOf(pkg, 'build'));
}

/** Workspace packages that others import through their build output. */
const builtLibraries = (project: Project, used: Package[]): Package[] =>
  used
    .filter((pkg) => pkg.main && scriptOf(pkg, 'build') && !project.tree.has(at(pkg.dir, pkg.main)))
    .filter((pkg) => used.some((other) => dependenciesOf(other).includes(pkg.name ?? '')))
    .flatMap((pkg) => builderOf(project, pkg.dir) ?? []);

function needsOutput(project: Project, step: Step): boolean {
  const { tree } = project;
  const framework = frameworkOf(step);
  if (framework?.built) return true;
  const output = outputFolder(tree, step.dir);
  const isOutput = (path: string) => {
    const [folder = ''] = path.replace(/^(\.\.?\/)+/, '').split('/');
    return (
      OUTPUT.test(folder) || folder === output || (folder === 'lib' && !exists(tree, at(step.dir, 'lib')))
    );
  };
  const args = step.words.slice(1).map((word) => valueOf(word));
  const isAbsent = (path: string) =>
    /^[\w./-]+\.[cm]?js$/.test(path) && !path.includes('node_modules') && !tree.has(at(step.dir, path));
  if (args.some((path) => isOutput(path) || isAbsent(path))) return true;
  if (framework) return false;
  if (args.includes('.') && isOutput(packageAt(project, step.dir)?.main ?? '')) return true;
  const code = textOfAll(tree, step.dir, [...codeIn(tree, step.dir), ...testsIn(tree, step.dir)]);
  return (
    /\b(static|sirv|serveStatic|sendFile)\(.*['"`/](dist|build)['"`/]/.test(code) ||
    captures(code, /(?:from |require\(|import\()['"](\.\.?\/[^'"]+)/g).some(
      (path) => isOutput(path) && !/(^|\/)lib\b/.test(path),
    ) ||
    captures(textOfAll(tree, step.dir, testsIn(tree, step.dir)), /['"](\.\.\/lib)\b/g).some(isOutput)
  );
}

const prismaClients = ({ tree }: Project, used: Package[], others: Step[]): Step[] =>
  others.some((step) => lineOf(step).includes('prisma generate'))
    ? []
    : used
        .filter((pkg) => dependenciesOf(pkg).includes('prisma') && exists(tree, at(pkg.dir, 'prisma')))
        .map((pkg) => stepOf(pkg.dir, ['prisma', 'generate']));

function noteDownloads({ tree, notes }: Project, steps: Step[]): void {
  const scripts = unique(
    steps.flatMap((step) => step.words.slice(1).map((word) => at(step.dir, valueOf(word)))),
  );
  for (const path of scripts) {
    const text = textOf(tree, path);
    if (/https:\/\//.test(text) && /\bfetch\(|https?\s*\.get\(|\b(curl|wget) /.test(text)) {
      notes.push(
        `The build runs ${path}, which seems to download something. Only install may use the network.`,
      );
    } else if (/DATABASE_URL/.test(text)) {
      notes.push(
        `The build runs ${path}, which reads DATABASE_URL. If it needs the database, move it to migrate.`,
      );
    }
  }
}
