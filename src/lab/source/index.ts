export {
  captureEdit,
  hasBug,
  makeScratchTree,
  plantedTree,
  replaceWithBackup,
  type Captured,
} from './case/capture.ts';
export { CASE_FILE, caseOf, isCaseFilePath, pinsOf, readCase, type Case } from './case/case.ts';
export { compareWithBase, type TreeEdit } from './case/edit.ts';
export { copyOfCatalogCase, stemFor } from './case/folders.ts';
export {
  admittedCaseKinds,
  caseFileStamp,
  indexedHeadings,
  indexedTitleUnder,
  readCaseHeading,
  saveHeadings,
  type Heading,
} from './case/headings.ts';
export {
  casePlace,
  findCase,
  forgetCase,
  HostNotAdded,
  hostOfCase,
  IMPORTED_HOST,
  importedExport,
  importsDir,
  knownCases,
  rememberCase,
  type CasePlace,
} from './case/library.ts';
export { holdsModelsCode, modelsCodeDetector, ModelSigns, modelSignsOf } from './case/models-code.ts';
export { madeProbesDir, plantIn, readPlant, withBug } from './case/planted.ts';
export { mendsEnough } from './case/probe-rule.ts';
export { recordIn } from './case/record.ts';
export { newCase } from './case/scaffold.ts';
export { SCRATCH, scratchEdit } from './case/scratch.ts';
export { readSpec } from './case/spec.ts';
export { whyNoProbe } from './case/useless-probe.ts';
export { mergeAdjustments, type Adjustments } from './detect/adjustments.ts';
export { detectHost } from './detect/detect.ts';
export type { Detected } from './detect/detected.ts';
export { hostFileText, lineOfKey, withValues } from './detect/host-text.ts';
export { scriptsRunByInstall } from './detect/install-hooks.ts';
export { dependenciesOf, packageAt, readProject, scriptOf } from './detect/packages.ts';
export { SETUP_STAGES, type HostRepair, type SetupStage, type Symptoms } from './detect/repair/repair.ts';
export { repairsFor } from './detect/repair/repairs.ts';
export { dataPathsOf, readyPathsOf } from './detect/routes.ts';
export { saysItFixes } from './history/fix-commits.ts';
export { GitHistory, type Commit } from './history/git-history.ts';
export { HOST_FILE, hostOf, type Host } from './host/host.ts';
export { hasModelsMark, markedAsModels, markedPatch, MODELS_CODE } from './host/model-mark.ts';
export { hostWithCurrentTree } from './host/present.ts';
export { hostReference } from './host/reference.ts';
export {
  findHost,
  FINDINGS_MARK,
  forgetHost,
  hostInTree,
  hostWithFile,
  listHosts,
  readApp,
  recordHost,
  unknownHost,
  type HostRecord,
} from './host/registry.ts';
export {
  DEFAULT_TEST_GLOBS,
  isVendored,
  scopeOf,
  SET_UP_GLOBS,
  sourceGlobs,
  withTests,
} from './host/scope.ts';
export { cleanPasted, readingLimit, readPasted } from './report/pasted.ts';
export { Redactor } from './report/redact.ts';
export { siteOfChange } from './shape/change.ts';
export { applyTextEdits, replaceNode, type TextEdit } from './shape/edit.ts';
export { nearMissSites } from './shape/near-misses.ts';
export { fixInCallers } from './shape/fix-in-callers.ts';
export { changedFunctions, functionBodies } from './shape/functions.ts';
export { closest, sitesNearestTo } from './shape/nearest.ts';
export { pause } from './shape/pause.ts';
export { plant } from './shape/plant.ts';
export { alternatives } from './shape/rewrite.ts';
export { identifiersIn, resolve, usesOf } from './shape/scope.ts';
export { searchSites } from './shape/search.ts';
export { checkExamples, loadShapes, shapeOf, shapesFolder, type Shape } from './shape/shapes.ts';
export { changesIn, findSites, overlap, sitesOf, type ShapeMatcher, type Site } from './shape/sites.ts';
export { recordSources, sourcesOf } from './shape/sources.ts';
export { strykerSites } from './shape/stryker.ts';
export {
  countSyntaxErrors,
  endOf,
  EXPRESSIONS,
  field,
  findKinds,
  FUNCTIONS,
  is,
  isField,
  isScript,
  nodeAround,
  nodesAt,
  parentOf,
  parse,
  partsOf,
  selfAndAncestors,
  sourceIn,
  startOf,
  type Node,
  type ParsedFile,
} from './shape/syntax.ts';
export { parseSetCookies } from './traffic/cookies.ts';
export { readCurl } from './traffic/curl.ts';
export {
  allNear,
  EDGE_DAYS,
  EDGE_ZONES,
  isZoneName,
  shiftedDay,
  startsWithDay,
  unknownId,
  valuesAtLimits,
} from './traffic/edges.ts';
export { readTrafficFile } from './traffic/files.ts';
export { routesOfHost } from './traffic/host-routes.ts';
export { pointedAt, renewed, subjectsOf } from './traffic/join.ts';
export { AppKnowledge, isNow, withoutId } from './traffic/knowledge.ts';
export { plainMarkup } from './traffic/markup.ts';
export { namedRequests, type NamedRequest } from './traffic/named.ts';
export { routesIn } from './traffic/openapi.ts';
export { Random } from './traffic/random.ts';
export { isIdOf, nounsOf, recordedSteps, scriptsOf, stem, type Recording } from './traffic/recorded.ts';
export { amended, IDENTITY, refusalText } from './traffic/refusals.ts';
export { fromFramework, hasBody, joinRoutes, labelOf, routeFor } from './traffic/routes.ts';
export { jsonList, partOf, sampleOf, type SchemaObject } from './traffic/samples.ts';
export {
  changesData,
  concurrentGroups,
  envelopeOf,
  Flow,
  Fresh,
  inputsOf,
  intendedRouteOf,
  isIdSegment,
  isLeaf,
  isRecord,
  isThrottled,
  isWrite,
  keeping,
  keyOfScript,
  lastOf,
  lastRoute,
  leavesOf,
  mapInputs,
  mapLeaves,
  nameAt,
  needsOf,
  nextId,
  renumbered,
  routeOf,
  stepOf,
  tryParseJson,
  valueAt,
  without,
  withNeeds,
  withSettling,
  withValue,
  type Answer,
  type Json,
  type Leaf,
  type Path,
  type Script,
  type Step,
  type Value,
} from './traffic/script.ts';
export {
  formOf,
  isStream,
  leafText,
  REPLY_TIMEOUT_MS,
  Sender,
  SKIPPED,
  urlOf,
  type ReplyLimit,
  type SendNext,
} from './traffic/send.ts';
export { shrink } from './traffic/shrink.ts';
export { plainness, varyAlongInput, type ScriptPair } from './traffic/sweep.ts';
export { InputMutator } from './traffic/vary.ts';
export {
  differences,
  isIdName,
  isPinnable,
  jsonText,
  isLabel,
  look,
  outline,
  STATUS,
  subjectOf,
  WINDOW,
  type View,
} from './traffic/views.ts';
export { isDoc, isParameter, textIn, wordsIn, type Words } from './traffic/words.ts';
