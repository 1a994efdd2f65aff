// What the server adds to the protocol. docs/editors.md describes it.

import { type Location, NotificationType, type Range, RequestType, RequestType0, type StaticFeature } from "vscode-languageclient/node";

export const FOCUS_COMMAND = "tfcond.focusScenario";
export const FETCH_COMMAND = "tfcond.fetch";

export const StatusChangedNotification = new NotificationType<object>("tfcond/statusChanged");
export const StatusRequest = new RequestType<{ uri: string }, ModuleStatus, void>("tfcond/status");
export const WaitUntilIdleRequest = new RequestType0<null, void>("tfcond/waitUntilIdle");
export const TestsChangedNotification = new NotificationType<{ roots: string[] }>("tfcond/testsChanged");
export const TestsRequest = new RequestType<{ root: string }, TestFile[], void>("tfcond/tests");
export const CoverageRequest = new RequestType<{ roots: string[] }, RuleCoverage[], void>("tfcond/coverage");

/** Has the server send `TestsChangedNotification`, and leave it to the status item to tell of a focus. */
export const CAPABILITIES: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { testExplorer: true, statusItem: true };
  },
  getState: () => ({ kind: "static" }),
  initialize: () => undefined,
  clear: () => undefined,
};

/** The scenario in focus, by the URI of its root. */
export type KeptFocus = Record<string, string>;

export interface ModuleStatus {
  module: string | null;
  scenarios: string[];
  focus: string[];
  outOfFocus: number;
  focusedElsewhere: number;
  passed: number;
  failed: number;
  unknown: number;
  unchecked: number;
  toFetch: string | null;
  working: boolean;
}

export interface TestFile {
  uri: string;
  runs: Run[];
  errors: Message[];
}

export interface Run {
  name: string;
  range: Range;
  status: "pass" | "fail" | "unknown" | "skip";
  gist: string | null;
  messages: Message[];
}

export interface Message {
  text: string;
  location: Location | null;
}

export interface RuleCoverage {
  name: string;
  location: Location;
  passed: number;
  failed: number;
}
