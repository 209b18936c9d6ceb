import { readSetupEvidence } from './evidence/evidence.ts';
import {
  appCodePaths,
  captures,
  exists,
  fileText,
  joinPath,
  OUTPUT_FOLDER,
  testPaths,
  textOfAll,
  unique,
} from './files.ts';
import { dependenciesOf, inBuildOrder, packageAt, scriptOf, type Package, type Project } from './packages.ts';
import { isCompile, runScript, scriptSteps, splitBuild } from './scripts.ts';
import { findFramework } from './servers.ts';
import { shellStep, stepLine, unquotedWord, type ShellStep } from './shell.ts';
import { outputFolder } from './source.ts';

const stepKey = (step: ShellStep): string => `${step.dir} ${stepLine(step)}`;

/**
 * The steps to run on each tree: what the install hooks compile (the install sees only clean code), the build script if
 * a running step needs its output, and the build steps taken out of `start` and the suites.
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
  const needingOutput = running.filter(
    (step) =>
      project.adjustments.build ??
      (needsOutput(project, step) &&
        !lifted.some((each) => each.dir === step.dir && isCompile(each) && each.words[0] !== 'prisma')),
  );
  const libraries = builtLibraries(project, used).filter(
    (pkg) => !hooks.some((step) => step.dir === pkg.dir),
  );
  const builders = unique(
    [...libraries, ...needingOutput].flatMap(({ dir }) => buildingPackage(project, dir) ?? []),
  );
  const scripted = builders.flatMap((pkg) => scriptSteps(project, pkg, 'build'));
  const inScript = new Set(scripted.map(stepKey));
  const notInScript = (steps: ShellStep[]) => steps.filter((step) => !inScript.has(stepKey(step)));
  const scripts = builders.some((pkg) => pkg.dir === '.')
    ? builders.filter((pkg) => pkg.dir === '.')
    : inBuildOrder(builders.toReversed());
  const skips = unique([...downloadSwitches(project, [...done, ...scripted]), ...skipsInCi(project)]);

  const steps = [
    ...prismaClients(project, used, [...done, ...scripted]),
    ...notInScript(hooks),
    ...scripts.map((pkg) => runScript(project, pkg, 'build')),
    ...notInScript(lifted),
  ];
  return [
    ...new Map(steps.map((step) => [stepKey(step), { ...step, env: [...skips, ...step.env] }])).values(),
  ];
}

/** The package whose build script to run. A workspace builds from its root, whose script has the right order. */
function buildingPackage(project: Project, dir: string): Package | undefined {
  const [own, top] = [packageAt(project, dir), packageAt(project, '.')];
  return (own?.member ? [top, own] : [own, top]).find((pkg) => scriptOf(pkg, 'build'));
}

/** Workspace packages that others import through their build output. */
const builtLibraries = (project: Project, used: Package[]): Package[] =>
  used
    .filter(
      (pkg) =>
        scriptOf(pkg, 'build') &&
        (pkg.main ? !project.tree.has(joinPath(pkg.dir, pkg.main)) : exportsOutput(project, pkg)),
    )
    .filter((pkg) => used.some((other) => dependenciesOf(other).includes(pkg.name ?? '')));

const exportsOutput = ({ tree }: Project, pkg: Package): boolean =>
  /"exports"[^]*"\.\/(dist|build|lib)\//.test(fileText(tree, joinPath(pkg.dir, 'package.json')));

function needsOutput(project: Project, step: ShellStep): boolean {
  const { tree } = project;
  const framework = findFramework(step);
  if (framework?.built) return true;
  const output = outputFolder(tree, step.dir);
  const isOutput = (path: string) => {
    const [folder = ''] = path.replace(/^(\.\.?\/)+/, '').split('/');
    return (
      OUTPUT_FOLDER.test(folder) ||
      folder === output ||
      (folder === 'lib' && !exists(tree, joinPath(step.dir, 'lib')))
    );
  };
  const args = step.words.slice(1).map((word) => unquotedWord(word));
  const isAbsent = (path: string) =>
    /^[\w./-]+\.[cm]?js$/.test(path) && !path.includes('node_modules') && !tree.has(joinPath(step.dir, path));
  if (/^(n?cp|cpy|mv|rm|rimraf|mkdir|touch)$/.test(step.words[0] ?? '')) return false;
  if (args.some((path) => isOutput(path) || isAbsent(path))) return true;
  if (framework) return false;
  if (args.includes('.') && isOutput(packageAt(project, step.dir)?.main ?? '')) return true;
  const code = textOfAll(tree, step.dir, [...appCodePaths(tree, step.dir), ...testPaths(tree, step.dir)]);
  return (
    /\b(static|sirv|serveStatic|sendFile)\(.*['"`/](dist|build)['"`/]/.test(code) ||
    captures(code, /(?:from |require\(|import\()['"](\.\.?\/[^'"]+)/g).some(
      (path) => isOutput(path) && !/(^|\/)lib\b/.test(path),
    ) ||
    captures(textOfAll(tree, step.dir, testPaths(tree, step.dir)), /['"](\.\.\/lib)\b/g).some(isOutput)
  );
}

const prismaClients = ({ tree }: Project, used: Package[], others: ShellStep[]): ShellStep[] =>
  others.some((step) => stepLine(step).includes('prisma generate'))
    ? []
    : used
        .filter((pkg) => dependenciesOf(pkg).includes('prisma') && exists(tree, joinPath(pkg.dir, 'prisma')))
        .map((pkg) => shellStep(pkg.dir, ['prisma', 'generate']));

/**
 * Variables such as SKIP_ENV_VALIDATION that the app's CI builds with. CI has as few services and secrets as a copy.
 */
const skipsInCi = ({ tree }: Project): string[] =>
  readSetupEvidence(tree)
    .commands.filter(({ script }) => /\bbuild\b/.test(script))
    .flatMap(({ env }) => Object.entries(env).map(([name, value]) => `${name}=${value}`))
    .filter((assignment) => /^SKIP_\w+=\w+$/.test(assignment));

/** The variables that make the build's own scripts skip their downloads. Only the install has a network. */
function downloadSwitches({ tree, notes }: Project, steps: ShellStep[]): string[] {
  const scripts = unique(
    steps.flatMap((step) => step.words.slice(1).map((word) => joinPath(step.dir, unquotedWord(word)))),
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
