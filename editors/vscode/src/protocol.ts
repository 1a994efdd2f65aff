// What the server adds to the protocol for test runs. docs/editors.md describes it.

import { type Location, NotificationType, type Range, RequestType, type StaticFeature } from "vscode-languageclient/node";

export const TestsChangedNotification = new NotificationType<{ roots: string[] }>("tfcond/testsChanged");
export const TestsRequest = new RequestType<{ root: string }, TestFile[], void>("tfcond/tests");
export const CoverageRequest = new RequestType<{ roots: string[] }, RuleCoverage[], void>("tfcond/coverage");

/** Has the server send `TestsChangedNotification`. */
export const TEST_EXPLORER: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { testExplorer: true };
  },
  getState: () => ({ kind: "static" }),
  initialize: () => undefined,
  clear: () => undefined,
};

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
