import * as vscode from "vscode";

import { withoutIcons } from "./focus";
import { FETCH_COMMAND, type ModuleStatus, StatusRequest } from "./protocol";
import type { Server } from "./server";

/** A burst of keystrokes makes one request. */
const DELAY_MS = 150;

/** The status bar item that tells how the active file's module stands. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("scenario", vscode.StatusBarAlignment.Left);
  private readonly listeners: vscode.Disposable[];
  private timer: NodeJS.Timeout | undefined;
  /** Counts the updates, so that a late answer cannot replace a newer one. */
  private latest = 0;

  constructor(private readonly server: Server) {
    this.item.name = "tfcond";
    this.item.text = "$(sync~spin) tfcond";
    this.listeners = [server.onStatusChanged(this.refresh), vscode.window.onDidChangeActiveTextEditor(this.refresh)];
  }

  private readonly refresh = (): void => {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.update().catch(this.server.warn);
    }, DELAY_MS);
  };

  show(): void {
    this.refresh();
    this.item.show();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private async update(): Promise<void> {
    const number = ++this.latest;
    const client = await this.server.running();
    if (!client?.isRunning()) {
      this.item.text = "$(error) tfcond: stopped";
      this.item.tooltip = "Start the server";
      this.item.command = "tfcond.restart";
      this.item.backgroundColor = undefined;
      return;
    }
    const document = vscode.window.activeTextEditor?.document;
    const uri = document ? client.code2ProtocolConverter.asUri(document.uri) : "untitled:";
    const status = await client.sendRequest(StatusRequest, { uri });
    if (number !== this.latest) {
      return;
    }
    const isNarrowed = status.outOfFocus > 0 || status.focusedElsewhere > 0;
    this.item.text = text(status);
    this.item.tooltip = tooltip(status);
    this.item.command = "tfcond.selectScenario";
    this.item.backgroundColor = isNarrowed ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  }
}

function text(status: ModuleStatus): string {
  const parts = [status.working ? "$(sync~spin)" : "$(checklist)"];
  if (status.module === null) {
    parts.push("tfcond");
  } else if (status.outOfFocus > 0) {
    parts.push(`tfcond: only ${withoutIcons(status.focus.join(", "))}`);
  } else {
    parts.push(`tfcond: ${count(status.scenarios.length, "scenario")}`);
  }
  const tallies: [number, (number: string) => string][] = [
    [status.passed, (number) => `✓ ${number}`],
    [status.failed, (number) => `✗ ${number}`],
    [status.unknown, (number) => `? ${number}`],
    [status.unchecked, (number) => `(${number} unchecked)`],
    [status.focusedElsewhere, (number) => `(focus in ${number} more)`],
  ];
  const shown = tallies.filter(([number]) => number > 0);
  return [...parts, ...shown.map(([number, format]) => format(String(number)))].join(" ");
}

function tooltip(status: ModuleStatus): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString();
  markdown.isTrusted = { enabledCommands: [FETCH_COMMAND] };
  for (const sentence of sentences(status)) {
    markdown.appendText(sentence).appendMarkdown("\n\n");
  }
  if (status.toFetch !== null) {
    const args = encodeURIComponent(JSON.stringify([status.toFetch]));
    markdown.appendMarkdown(`[Run tfcond fetch](<command:${FETCH_COMMAND}?${args}>)`);
  }
  return markdown;
}

function* sentences(status: ModuleStatus): Generator<string> {
  if (status.module === null) {
    yield "No module that tfcond has judged reads this file.";
  } else {
    const module = status.module === "." ? "this module" : status.module;
    yield `Checks in ${module}: ${String(status.passed)} passed, ${String(status.failed)} failed, ${String(status.unknown)} unknown.`;
  }
  if (status.unchecked > 0) {
    yield `Not checked: ${count(status.unchecked, "place")}, such as a module that is not installed or a file that cannot be read.`;
  }
  if (status.outOfFocus > 0) {
    yield `The focus is on ${status.focus.join(", ")}, which leaves ${count(status.outOfFocus, "scenario")} not judged.`;
  }
  if (status.focusedElsewhere > 0) {
    yield `A focus narrows ${count(status.focusedElsewhere, "other module")}.`;
  }
  if (status.working) {
    yield "Still working, so the numbers may change.";
  }
  yield "Click to choose the scenario to judge.";
}

function count(number: number, noun: string): string {
  return `${String(number)} ${noun}${number === 1 ? "" : "s"}`;
}
