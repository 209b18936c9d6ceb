export { Agent, AgentGaveUp, contextBytes } from './agent/agent.ts';
export { transcriptIn, transcriptOf, type Trajectory } from './agent/atif.ts';
export { AgentContainer, ContainerBroken, type AgentWork } from './agent/container.ts';
export { WorkTooLarge, WorkUnreadable } from './agent/files.ts';
export { editJournal, journalMessage, journalReport, journalStart, namer } from './agent/journal.ts';
export { tool, type Tool, type ToolResult } from './agent/tool.ts';
export { clip } from './agent/window.ts';
export { agentAndModel, agentNames, findAgent, type OutsideAgent } from './gateway/agents.ts';
export { benchWith } from './gateway/image.ts';
export { runOutside } from './gateway/outside.ts';
export { CapReached, Overrun, type Account } from './ledger/caps.ts';
export { csvLines } from './ledger/csv.ts';
export { markOrphansUncertain, reconcile } from './ledger/ledger.ts';
export { readLedger, readLedgerEntries, spendOf } from './ledger/report.ts';
export { describeCallFailure, type CapMessages } from './model/call-failure.ts';
export { testConnection, testReservation } from './model/connection.ts';
export { worstCaseMicros } from './model/cost.ts';
export { ContextOverflow, ProviderFault } from './model/faults.ts';
export { readKey, scrub, supplyKeys } from './model/keys.ts';
export { findModel, HOW_TO_ADD, withDefaults, type Model } from './model/model.ts';
export {
  askFor,
  dataBudget,
  payerOf,
  prompt,
  spentBy,
  UnusableAnswer,
  type Payer,
} from './model/structured.ts';
export { LONGEST_QUERY, search, searcherOf, type Searcher } from './search/tavily.ts';
export { LaneEnded, nameEnding, SELF_INFLICTED_ENDINGS } from './session/ending.ts';
