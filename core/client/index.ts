// `kabang/client`. Whatever is exported here is promised for ever.
export { createClient } from './client.js';
export type { Client, ClientOptions, RequestOptions } from './client.js';
export type { FollowOptions, ResourceQuery } from './follow.js';
export type {
  AutomationHostQuery,
  DependencyQuery,
  EventFilters,
  EventQuery,
  FindingQuery,
  FleetQuery,
  ForgetQuery,
  InventoryQuery,
  RunChoice,
  RunQuery,
} from './queries.js';

export type {
  AutomationHosts,
  AutomationList,
  AutomationStatus,
  AutomationSummary,
  HostAutomation,
  RunDetail,
  RunHostSummary,
  RunList,
  RunStatus,
  RunSummary,
  SteeringAnswer,
} from '../model/automation.js';
export type { Dependency, DependencyList } from '../model/dependencies.js';
export { ApiError } from '../model/errors.js';
export type { Finding } from '../model/findings.js';
export type {
  ApplicationList,
  ApplicationSummary,
  FindingList,
  HostDetail,
  HostList,
  HostSummary,
} from '../model/fleet-answers.js';
export type {
  Diff,
  DiffQuery,
  MarkedVersion,
  Output,
  OutputDiff,
  Page,
  PlanSubmission,
  ResourceDiff,
  StateList,
  StateQuery,
  StateSummary,
  Timeline,
  TimelineEntry,
  ValueChange,
  Version,
  VersionChoice,
  VersionContents,
  VersionList,
  VersionResourceQuery,
  VersionResources,
} from '../model/history.js';
export type { InventoryAnswer, InventoryGroup } from '../model/inventory.js';
export type { ApplicationEvent, EventPage, EventType, FieldChange, FleetEvent, HostEvent } from '../model/journal.js';
export type { Resource, ResourceAnswer, StateResources } from '../model/resources.js';
export type { ForgetAnswer, Status, SyncAnswer } from '../model/status.js';
