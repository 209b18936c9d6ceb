export { cappedWork } from './job/capped-work.ts';
export {
  NO_CHECKPOINTS,
  openCheckpoints,
  runOnce,
  scopedCheckpoints,
  type Checkpoints,
} from './job/checkpoints.ts';
export {
  busyText,
  fillFolder,
  numberedNames,
  withFolderOrSibling,
  withFreePath,
  withGivenFolder,
  withOutFolder,
  withSoleUse,
} from './job/destination.ts';
export {
  runJob,
  runJudgingJob,
  type CallEnd,
  type JobOptions,
  type Lab,
  type RunningJob,
} from './job/job.ts';
export {
  readResumedEntries,
  resumingNote,
  runResumableJob,
  claimWork,
  claimWorkById,
  type ClaimedWork,
  type WantedWork,
} from './job/resume.ts';
export { failureCause, stopOrFailure, Stopped } from './job/stop.ts';
export { watchMachine } from './job/watch-machine.ts';
export { requireContained } from './os/containment.ts';
export {
  ContainerLost,
  diskFull,
  explainFullDisk,
  isFull,
  isLostFromWithin,
  MachineFailure,
} from './os/failure.ts';
export {
  acrossWorkspaces,
  inFolder,
  lease,
  tryLease,
  withLease,
  type Leasable,
  type Release,
} from './os/lease.ts';
export { now, procFile, type ProcessRow } from './os/process-table.ts';
export {
  claimContainer,
  killChosen,
  killMarked,
  killNamed,
  killUser,
  type SessionLeader,
} from './os/processes.ts';
export { MARK } from './os/victims.ts';
export {
  applyChanges,
  applyPatch,
  readPatch,
  tooManyBytes,
  type Applied,
  type PatchChange,
} from './patch/apply.ts';
export { fileChanges, withoutWhitespace, type FileChange } from './patch/changes.ts';
export { findCleanCode } from './patch/clean-code.ts';
export { readCode, wholeWordPattern } from './patch/code.ts';
export { git, gitFault, inTempFolder, NO_GIT, type GitResult } from './patch/git.ts';
export { findLeaks, type LeakContext } from './patch/leaks.ts';
export { fastImportCommit, makePatch } from './patch/make.ts';
export { namedByFix, neededByFix } from './patch/needed.ts';
export {
  LEFT_OUT,
  MAX_LEFT_OUT,
  readPatchNotes,
  refusedPatch,
  WITH_IGNORED,
  withLeftOut,
} from './patch/notes.ts';
export { parentFolders } from './patch/paths.ts';
export { tooManyFiles } from './patch/sections.ts';
export { findPlainTells, findTells } from './patch/tells.ts';
export { addModel, readSettings, setSetting, settingsFile } from './settings/settings.ts';
export { Blobs } from './store/blobs.ts';
export {
  bugContributionKey,
  contribute,
  contributionsTo,
  copyContributions,
  pinContributionKey,
  type Contribution,
} from './store/contributions.ts';
export { Database, DatabaseDamaged, type Query } from './store/database.ts';
export { decide, decisionOn, droppedFolder, droppedFolders } from './store/decisions.ts';
export { removeAbandonedDrafts, whileWriting } from './store/drafts.ts';
export {
  bySeq,
  caseFoldersOfWalk,
  firstCheckRun,
  readEntriesOfTypes,
  readRoundEntries,
  readTrackEntries,
  readTrackSpans,
  roundsWithFailures,
  sampleEventTimes,
} from './store/event-queries.ts';
export {
  countJobs,
  foldersOfRunningWalks,
  hasJobWithIdPrefix,
  hasWalkReportedCase,
  lastReproducedTreeId,
  listBaselineJobs,
  listRecentJobs,
  listWalks,
  runningJobKind,
  type RecentJob,
} from './store/job-queries.ts';
export {
  findEntries,
  markOrphansInterrupted,
  readEntries,
  readEntriesOfType,
  readJob,
  requestCancel,
  setJobSubject,
} from './store/journal.ts';
export { forgetLeftover, orphanedLeftovers, recordLeftover, type Leftover } from './store/leftovers.ts';
export { migrate } from './store/migrations.ts';
export { deliveredCases, findDeliveringRace, recordOrigin, type DeliveredCase } from './store/origins.ts';
export { orphansAmong, thisProcess, type Owner } from './store/owners.ts';
export {
  hostTreesUsedBy,
  insertQualification,
  newestRunPerFolder,
  readStoredSnapshot,
  newestRunsIn,
  runsIn,
  runsOf,
  runsOfCases,
  setProofHash,
  type QualificationRun,
  type StoredSnapshot,
} from './store/qualifications.ts';
export { salvage } from './store/salvage.ts';
export { databaseFile, openStore, workspaceDir, type Store } from './store/store.ts';
export { findWorkIds, forgetWorkKey, jobsOfSameWork, readWork, type Work } from './store/works.ts';
export { findBrowser, getBrowser, HOW_TO_GET_A_BROWSER, QUIET_FLAGS } from './toolchain/browser.ts';
export { fallbackManager, managerPackageSpec, requiredManagers } from './toolchain/manager.ts';
export { provideServer } from './toolchain/provide-server.ts';
export { PYTHON_PACKAGES } from './toolchain/python-tools.ts';
export {
  findServer,
  howToGet,
  SERVERS,
  serversNeeded,
  type InstalledServer,
  type ServerName,
} from './toolchain/servers.ts';
export { provideToolchain } from './toolchain/toolchain.ts';
export {
  isModernYarn,
  needsPython,
  parseImageReport,
  requiredPythonTools,
  toolchainVariables,
  type Versions,
} from './toolchain/variables.ts';
export { checkImageVersions, lineFor, linesIn, NODE, PYTHON } from './toolchain/versions.ts';
export {
  ALWAYS_SKIPPED_NAMES,
  ignoredIn,
  readFolder,
  readLimited,
  writeFolder,
  type Folder,
} from './tree/folder.ts';
export { inMiB, LIMITS } from './tree/limits.ts';
export { packagesTree } from './tree/packages.ts';
export { repositoryView } from './tree/repository.ts';
export {
  changedPaths,
  filterTree,
  sortedFiles,
  subtree,
  tooLong,
  treeFile,
  treeId,
  treeOf,
  under,
  unsafePath,
  type Tree,
  type TreeFile,
} from './tree/tree.ts';
export { adviceText } from './util/advice.ts';
export { clip } from './util/clip.ts';
export { textCell } from './util/csv.ts';
export { countOf, isWalkable, MAX_DATA_DEPTH, parseJson, validated } from './util/data.ts';
export { decodeText, withoutBom } from './util/decode.ts';
export { draftName, sweepDrafts } from './util/drafts.ts';
export { codeOf, InputError, MachineError, messageOf } from './util/errors.ts';
export { isFolder, nodeOption, randomId, shellWord, writeAtomic } from './util/files.ts';
export { keyOf, sha256 } from './util/hash.ts';
export { expandHome } from './util/home.ts';
export { htmlPage, tag, type Markup, type MarkupPart } from './util/html.ts';
export { listFolder, listFolderSync } from './util/list-folder.ts';
export { saveFile, wouldReplace } from './util/out-file.ts';
export {
  draftParentFolder,
  freeName,
  isClutter,
  isFree,
  outFolder,
  publishFolder,
  requireWritable,
} from './util/out-folder.ts';
export {
  builtModules,
  dependencyPath,
  packageNameIn,
  packagePath,
  playwrightCli,
  runnerFile,
  VERSION,
  versionAt,
} from './util/package.ts';
export { commandWords, simpleCommands } from './util/shell.ts';
export { allEnded, Teardown } from './util/teardown.ts';
export { clipped, compareText, plural, quoted, regexLiteral, someOf } from './util/text.ts';
export { timeLimit, type InTime } from './util/time-limit.ts';
export { refuseCutValues } from './util/yaml-comments.ts';
export { parseUsersYaml, parseYaml } from './util/yaml.ts';
