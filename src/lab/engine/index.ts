export { addHost, type AddedHost, type AddOptions, type HostFileFallback } from './baseline/add-host.ts';
export { tryHostFile, type HostTrial, type TrialContext } from './baseline/attempt.ts';
export { CleanRun, countPassed, NoTestsRan } from './baseline/clean-run.ts';
export type { ReadyCandidates } from './baseline/find-app.ts';
export { keepTimings, keptBaseline } from './baseline/kept.ts';
export { pinHost, type PinnedHost } from './baseline/pin.ts';
export { prepareBench, withBaseline, withKeptBaseline, type PreparedBench } from './baseline/prepare.ts';
export { removeHost } from './baseline/remove-host.ts';
export { compareTrials, isWorkingTrial } from './baseline/repair-host-file.ts';
export { isAboutPoorBaseline } from './baseline/warnings.ts';
export { hostProblemText } from './baseline/workspace-file.ts';
export type { Expectation, FailureRole, MadeCheck } from './check-writer/made-check.ts';
export { requestLine, requestText, viewWords } from './check-writer/prose.ts';
export { replyNames } from './check-writer/reply-names.ts';
export { ScriptWriter } from './check-writer/script-writer.ts';
export {
  assertionCode,
  specFile,
  testCode,
  TOKEN_HELPERS,
  type HelperFile,
} from './check-writer/spec-file.ts';
export { Expression, mapItems, memberAccess } from './check-writer/syntax.ts';
export { verbatimStep, type VerbatimStep } from './check-writer/verbatim-step.ts';
export { writeChecks } from './check-writer/write-checks.ts';
export { assertedIn, NOTHING, type Asserted } from './checks/asserted.ts';
export { isAssertion } from './checks/comparison.ts';
export { declares, proseTokens, tokens, whyUndeclared } from './checks/declared.ts';
export { differingExchanges } from './checks/differing-exchanges.ts';
export { addHuntInstrumentation, isAnswering } from './checks/inject-fault.ts';
export { withRunners } from './checks/pool.ts';
export { readTraffic } from './checks/recordings.ts';
export { roundOrderFor, runRound } from './checks/rounds.ts';
export { ChecksRunner, specFiles } from './checks/runner.ts';
export {
  CopyFailure,
  limitMs,
  openBench,
  requireBrowser,
  RunFailure,
  type Bench,
  type CopyBench,
  type CopyJob,
  type RunOptions,
} from './copy/bench.ts';
export { commandOptions, runStep } from './copy/commands.ts';
export { Copy, openCopy, withCopy } from './copy/copy.ts';
export { onCore } from './copy/cores.ts';
export { installedLayer } from './copy/install.ts';
export type { BuildInput } from './copy/layers.ts';
export { lentPackages } from './copy/lend.ts';
export type { ServiceSettings } from './copy/services/service.ts';
export { CopyServices, serviceVariables } from './copy/services/services.ts';
export { MAIL_PACKAGES } from './copy/services/smtp.ts';
export { buildAndLint, lintTree } from './executor/build.ts';
export { detectionReasons, FULL_ROUNDS, type Claims } from './executor/claims.ts';
export { canAppCause, faultFromError } from './executor/faults.ts';
export { bodyText, isAsset, observe, type ObservedCheck } from './executor/observe.ts';
export {
  checkFaults,
  findFault,
  firstError,
  recordFaults,
  resultsForCheck,
  suiteFaults,
  unobservedCopies,
  type ObservedCopy,
  type TestFault,
} from './executor/observed.ts';
export { ExecutorFault, LintRun } from './executor/protocol.ts';
export { runPlan, totalRounds, type CopySpec } from './executor/run-plan.ts';
export { ExecutorSession, withExecutor } from './executor/session.ts';
export { readStoredCheckResults } from './executor/stored.ts';
export { explore, type Explorable, type Explored } from './explore/explore.ts';
export { leadingTo, leadOf, sampleByRoute, type Lead } from './explore/lead.ts';
export { Noise, type Difference } from './explore/noise.ts';
export { Replayer, type Send } from './explore/replayer.ts';
export { readLog, watchSuites, type Watched } from './explore/watch-suites.ts';
export { findGuards } from './mutants/guards.ts';
export { CLOCK_SHIFT_DAYS, mutantCopies, MutantCopy, type WithMutantCopy } from './mutants/mutant-copy.ts';
export { reachedBy, seenIn, switchedTo, withAbsent, type SiteValues } from './mutants/site-headers.ts';
export { compatibleGroups, guarded, switched, unchecked } from './mutants/switches.ts';
export { requestsOfChecks } from './record/examples.ts';
export { wordsForPattern } from './record/pattern-words.ts';
export { erasedBy } from './record/erased.ts';
export { nearMissCounts } from './record/file.ts';
export { firstSettling, SETTLE_MS } from './record/settling.ts';
export { makeRecord, type MadeRecord, type RecordInputs } from './record/make.ts';
export {
  chooseSandbox,
  openBackend,
  removeLeftovers,
  type SandboxChoice,
  type SandboxKind,
} from './sandbox/backends.ts';
export { Box, type BoxOptions } from './sandbox/box.ts';
export { evict, withLayerHolds, type Evicted } from './sandbox/cache/evict.ts';
export { totalBytes } from './sandbox/cache/kept.ts';
export { cacheDir } from './sandbox/cache/uses.ts';
export { AgentConnection } from './sandbox/docker/connection.ts';
export { Container, imageName, ROOT, SANDBOX_AGENT } from './sandbox/docker/container.ts';
export { findEngine, HOW_TO_GET_AN_ENGINE, type DockerEngine } from './sandbox/docker/engine.ts';
export {
  baseFor,
  imageLease,
  inspectImage,
  provideImage,
  setUpScript,
  type Image,
} from './sandbox/docker/image.ts';
export { IMAGE_NAME, MONGOD, mongodbImage } from './sandbox/docker/servers.ts';
export { installEnvironment, registryEnvironment, userPath } from './sandbox/local/environment.ts';
export { whyNetworkIsShared } from './sandbox/local/namespace.ts';
export { LocalSandbox, makeTempFolder } from './sandbox/local/sandbox.ts';
export { lastLines, Output } from './sandbox/output.ts';
export { runCommand, TIMED_OUT, within, type CommandResult } from './sandbox/run.ts';
export {
  ownPorts,
  type AppSandbox,
  type Backend,
  type KeepOptions,
  type Sandbox,
  type SpawnOptions,
} from './sandbox/sandbox.ts';
export {
  fileFilter,
  isSelectable,
  selectableFiles,
  suiteName,
  withOnlyFiles,
  withPlaywrightOptions,
} from './suite/filter.ts';
export { instrumentCommand } from './suite/instrument.ts';
export { fails } from './suite/judge.ts';
export { lintCommands, newLintErrors } from './suite/lint.ts';
export { runSuite } from './suite/run.ts';
export { unnamedTests } from './suite/test-files.ts';
export { selectionFor } from './test-map/select.ts';
export { TEST_MAP_COPY, TestMap } from './test-map/take.ts';
