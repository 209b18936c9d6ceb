export { Agent, AgentGaveUp, contextBytes } from './agent/agent.ts';
export { buildTranscript, readTranscript, type Trajectory } from './agent/atif.ts';
export { ContainerBroken, type AgentWork } from './agent/container.ts';
export { WorkTooLarge, WorkUnreadable } from './agent/files.ts';
export { editJournal, journalMessage, journalReport, journalStart } from './agent/journal.ts';
export { tool, type Tool, type ToolResult } from './agent/tool.ts';
export { agentAndModel, agentNames, findAgent, type CommandLineAgent } from './gateway/agents.ts';
export { benchWithAgent } from './gateway/image.ts';
export type { Account } from './ledger/caps.ts';
export { csvLines } from './ledger/csv.ts';
export { markOrphansUncertain, reconcile } from './ledger/ledger.ts';
export {
  readJobSpend,
  readLedger,
  readLedgerEntries,
  readSpendByJob,
  spendSoFar,
  spentBy,
  totalSpend,
} from './ledger/report.ts';
export { describeCallFailure, type CapMessages } from './model/call-failure.ts';
export { testConnection, testReservation } from './model/connection.ts';
export { worstCaseMicros } from './model/cost.ts';
export { readKey, scrub, supplyKeys } from './model/keys.ts';
export { findModel, HOW_TO_ADD, modelIdentity, withDefaults, type Model } from './model/model.ts';
export { askFor, createPayer, dataBudget, prompt, UnusableAnswer, type Payer } from './model/structured.ts';
export { loadSearcher, MAX_QUERY_LENGTH, search, type Searcher } from './search/tavily.ts';
export { SessionClock } from './session/clock.ts';
export { msUsedBefore, noteResumption, stepsUsedBefore, withTimeJournal } from './session/earlier-use.ts';
export { LaneEnded, nameEnding, RESUMABLE_ENDINGS, SELF_INFLICTED_ENDINGS } from './session/ending.ts';
export { engineForAgents } from './session/engine.ts';
export { howItRuns } from './session/how-it-runs.ts';
export { AgentSession } from './session/session.ts';
export { SolverSession } from './session/solver-session.ts';
export { runSuiteTool, withWork } from './session/tools.ts';
export { copyName, runTrial, trialCopy, type NamedBench } from './session/trial-copies.ts';
