import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import { addCoverage, loadDetails } from "./coverage";
import { CoverageRequest, type Message, type Run, type TestFile, TestsRequest } from "./protocol";
import type { Server } from "./server";

/** Lists test files and their runs in the Test Explorer, and keeps their predicted outcomes current. */
export class TestExplorer implements vscode.Disposable {
  /** Made for the first test file, since it adds the Testing view to the activity bar. */
  private controller: vscode.TestController | undefined;
  /** The files of each root, as last reported. */
  private readonly roots = new Map<string, TestFile[]>();
  private readonly changed = new Set<string>();
  /** Updates take turns, so that an earlier answer cannot replace a later one. */
  private turn = Promise.resolve();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      server.onTestsChanged((roots) => {
        this.queue(roots);
      }),
      server.onStopped(() => {
        this.roots.clear();
        this.controller?.items.replace([]);
      }),
    );
  }

  dispose(): void {
    this.listeners.dispose();
    this.controller?.dispose();
  }

  private queue(roots: string[]): void {
    roots.forEach((root) => this.changed.add(root));
    this.turn = this.turn.then(() => this.update()).catch(this.server.warn);
  }

  private async update(): Promise<void> {
    const client = await this.server.running();
    const roots = [...this.changed];
    this.changed.clear();
    if (!client) {
      return;
    }
    const items = (await Promise.all(roots.map((root) => this.load(client, root)))).flat();
    if (items.length > 0) {
      // As a continuous run, it opens no panel and no peek view under the user's hands.
      const request = new vscode.TestRunRequest(items, undefined, undefined, true, true);
      const run = this.tests().createTestRun(request, "tfcond", false);
      this.report(client, run, request);
      run.end();
    }
  }

  /** Returns the items of the files that differ from what was last reported. */
  private async load(client: LanguageClient, root: string): Promise<vscode.TestItem[]> {
    const files = await client.sendRequest(TestsRequest, { root });
    const earlier = new Map(this.roots.get(root)?.map((file) => [file.uri, JSON.stringify(file)]));
    this.roots.set(root, files);
    // A file may have passed to another root.
    const present = new Set([...this.roots.values()].flat().map((file) => file.uri));
    for (const uri of earlier.keys()) {
      if (!present.has(uri)) {
        this.tests().items.delete(uri);
      }
    }
    const changed = files.filter((file) => earlier.get(file.uri) !== JSON.stringify(file));
    return changed.map((file) => this.list(client, file));
  }

  /** Reuses the items that are there, which keeps them expanded and selected. */
  private list(client: LanguageClient, file: TestFile): vscode.TestItem {
    const tests = this.tests();
    const uri = client.protocol2CodeConverter.asUri(file.uri);
    const item = tests.items.get(file.uri) ?? tests.createTestItem(file.uri, vscode.workspace.asRelativePath(uri), uri);
    const unknown = file.runs.filter((run) => run.status === "unknown").length;
    // Undefined would leave the earlier description in the view.
    item.description = unknown > 0 ? `${String(unknown)} unknown` : "";
    const children = file.runs.map((run, index) => {
      const id = idOf(run, file);
      const child = item.children.get(id) ?? tests.createTestItem(id, run.name, uri);
      child.range = client.protocol2CodeConverter.asRange(run.range);
      child.sortText = String(index).padStart(6, "0");
      child.description = describe(run);
      return child;
    });
    item.children.replace(children);
    tests.items.add(item);
    return item;
  }

  private tests(): vscode.TestController {
    if (this.controller) {
      return this.controller;
    }
    const controller = vscode.tests.createTestController("tfcond", "tfcond");
    const { Run, Coverage } = vscode.TestRunProfileKind;
    const run = (request: vscode.TestRunRequest) => this.run(request);
    controller.createRunProfile("Predict", Run, run, true);
    controller.createRunProfile("Predict with Coverage", Coverage, run, true).loadDetailedCoverage = loadDetails;
    return (this.controller = controller);
  }

  /** Runs nothing: the outcomes are known already. */
  private async run(request: vscode.TestRunRequest): Promise<void> {
    await this.turn;
    const client = await this.server.running();
    if (!client) {
      return;
    }
    const run = this.tests().createTestRun(request, "tfcond", false);
    try {
      const roots = this.report(client, run, request);
      if (request.profile?.kind === vscode.TestRunProfileKind.Coverage) {
        addCoverage(client, run, await client.sendRequest(CoverageRequest, { roots }));
      }
    } finally {
      run.end();
    }
  }

  /** Returns the roots of the tests that `request` asks for. */
  private report(client: LanguageClient, results: vscode.TestRun, request: vscode.TestRunRequest): string[] {
    const roots = new Set<string>();
    for (const [root, files] of this.roots) {
      for (const file of files) {
        const item = this.tests().items.get(file.uri);
        if (item && isRequested(item, request) && file.errors.length > 0) {
          results.errored(item, file.errors.map((error) => asMessage(client, error)));
        }
        for (const run of file.runs) {
          const child = item?.children.get(idOf(run, file));
          if (child && isRequested(child, request)) {
            reportRun(client, results, child, run);
            roots.add(root);
          }
        }
      }
    }
    return [...roots];
  }
}

/** OpenTofu lets runs share a name. */
function idOf(run: Run, file: TestFile): string {
  const namesakes = file.runs.filter((other) => other.name === run.name);
  return `${run.name} ${String(namesakes.indexOf(run))}`;
}

/** VS Code has no state for unknown, so the words must tell it from a skip. */
function describe(run: Run): string {
  return run.gist === null ? "" : `${run.status}: ${run.gist}`;
}

function isRequested(item: vscode.TestItem, { include, exclude }: vscode.TestRunRequest): boolean {
  const covers = (other: vscode.TestItem) => other === item || other === item.parent;
  return (include?.some(covers) ?? true) && !exclude?.some(covers);
}

function reportRun(client: LanguageClient, results: vscode.TestRun, item: vscode.TestItem, run: Run): void {
  const lines = [`run "${run.name}"... ${run.status}`, ...run.messages.flatMap(({ text }) => text.split("\n"))];
  // The output is a terminal, which the user's text must not command.
  results.appendOutput(lines.map((line) => `${line.replace(/\p{Cc}/gu, " ")}\r\n`).join("  "), undefined, item);
  switch (run.status) {
    case "pass":
      results.passed(item);
      break;
    case "fail":
      results.failed(item, run.messages.map((message) => asMessage(client, message)));
      break;
    case "skip":
    case "unknown":
      results.skipped(item);
  }
}

function asMessage(client: LanguageClient, { text, location }: Message): vscode.TestMessage {
  const message = new vscode.TestMessage(text);
  message.location = location ? client.protocol2CodeConverter.asLocation(location) : undefined;
  return message;
}
