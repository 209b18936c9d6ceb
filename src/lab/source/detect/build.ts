import { evidenceOf } from './evidence/evidence.ts';
import { at, captures, codeIn, exists, fileText, OUTPUT, testsIn, textOfAll, unique } from './files.ts';
import { dependenciesOf, inBuildOrder, packageAt, scriptOf, type Package, type Project } from './packages.ts';
import { isCompile, runScript, scriptSteps, splitBuild } from './scripts.ts';
import { frameworkOf } from './servers.ts';
import { shellStep, stepLine, valueOf, type ShellStep } from './shell.ts';
import { outputFolder } from './source.ts';

const keyOf = (step: ShellStep): string => `${step.dir} ${stepLine(step)}`;

/**
 * What must run on each tree: what install hooks compile (the install sees clean code only), the build
 * script if something that runs needs its output, and the steps lifted out of start and the suites.
 */
export function buildSteps(
  project: Project,
  used: Package[],
  running: ShellStep[],
  lifted: ShellStep[],
): ShellStep[] {
  const hooks = inBuildOrder(used).flatMap((pkg) =>
    ['postinstall', 'prepare'].flatMap((name) => {
      const steps = scriptSteps(project, pkg, name).filter(
        (step) => !/^(npm|pnpm|yarn|patch-package)$/.test(step.words[0] ?? ''),
      );
      return splitBuild(steps).build;
    }),
  );
  const done = [...hooks, ...lifted];
  const needy = running.filter(
    (step) =>
      project.adjustments.build ??
      (needsOutput(project, step) &&
        !lifted.some((each) => each.dir === step.dir && isCompile(each) && each.words[0] !== 'prisma')),
  );
  const libraries = builtLibraries(project, used).filter(
    (pkg) => !hooks.some((step) => step.dir === pkg.dir),
  );
  const builders = unique([...libraries, ...needy].flatMap(({ dir }) => builderOf(project, dir) ?? []));
  const scripted = builders.flatMap((pkg) => scriptSteps(project, pkg, 'build'));
  const inScript = new Set(scripted.map(keyOf));
  const apart = (steps: ShellStep[]) => steps.filter((step) => !inScript.has(keyOf(step)));
  const scripts = builders.some((pkg) => pkg.dir === '.')
    ? builders.filter((pkg) => pkg.dir === '.')
    : inBuildOrder(builders.toReversed());
  const skips = unique([...downloadSwitches(project, [...done, ...scripted]), ...skipsInCi(project)]);

  const steps = [
    ...prismaClients(project, used, [...done, ...scripted]),
    ...apart(hooks),
    ...scripts.map((pkg) => runScript(project, pkg, 'build')),
    ...apart(lifted),
  ];
  return [...new Map(steps.map((step) => [keyOf(step), { ...step, env: [...skips, ...step.env] }])).values()];
}

/** A workspace builds from its top, which knows the order. */
function builderOf(project: Project, dir: string): Package | undefined {
  const [own, top] = [packageAt(project, dir), packageAt(project, '.')];
  return (own?.member ? [top, own] : [own, top]).find((pkg) => scriptOf(pkg, 'build'));
}

/** Workspace packages that others import through their build output. */
const builtLibraries = (project: Project, used: Package[]): Package[] =>
  used
    .filter(
      (pkg) =>
        scriptOf(pkg, 'build') &&
        (pkg.main ? !project.tree.has(at(pkg.dir, pkg.main)) : exportsOutput(project, pkg)),
    )
    .filter((pkg) => used.some((other) => dependenciesOf(other).includes(pkg.name ?? '')));

const exportsOutput = ({ tree }: Project, pkg: Package): boolean =>
  /"exports"[^]*"\.\/(dist|build|lib)\//.test(fileText(tree, at(pkg.dir, 'package.json')));

function needsOutput(project: Project, step: ShellStep): boolean {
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
  if (/^(n?cp|cpy|mv|rm|rimraf|mkdir|touch)$/.test(step.words[0] ?? '')) return false;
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

const prismaClients = ({ tree }: Project, used: Package[], others: ShellStep[]): ShellStep[] =>
  others.some((step) => stepLine(step).includes('prisma generate'))
    ? []
    : used
        .filter((pkg) => dependenciesOf(pkg).includes('prisma') && exists(tree, at(pkg.dir, 'prisma')))
        .map((pkg) => shellStep(pkg.dir, ['prisma', 'generate']));

/** Such as SKIP_ENV_VALIDATION: CI builds with as little around it as a copy has. */
const skipsInCi = ({ tree }: Project): string[] =>
  evidenceOf(tree)
    .commands.filter(({ script }) => /\bbuild\b/.test(script))
    .flatMap(({ env }) => Object.entries(env).map(([name, value]) => `${name}=${value}`))
    .filter((assignment) => /^SKIP_\w+=\w+$/.test(assignment));

/** Only the install has a network. This gives the switches by which the build's own scripts skip their downloads. */
function downloadSwitches({ tree, notes }: Project, steps: ShellStep[]): string[] {
  const scripts = unique(
    steps.flatMap((step) => step.words.slice(1).map((word) => at(step.dir, valueOf(word)))),
  );
  return scripts.flatMap((path) => {
    const text = fileText(tree, path);
    if (!/https:\/\//.test(text) || !/\bfetch\(|https?\s*\.get\(|\b(curl|wget) /.test(text)) return [];
    const [skip] = captures(text, /\benv\.((?:SKIP|DISABLE|NO)_\w+)/g);
    if (!skip)
      notes.push(
        `The build runs ${path}, which seems to download something. Only install may use the network.`,
      );
    return skip ? `${skip}=1` : [];
  });
}
